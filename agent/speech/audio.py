"""Sound files to plain samples and back. Samples are 16-bit mono bytes."""

import asyncio
import base64
import io
import shutil
import subprocess
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agent.child_process import worker_slot
from messages.capabilities import VoiceFormat
from messages.problems import Problem

FFMPEG_SECONDS = 90
# No playlists: those make ffmpeg read other files.
CONTAINERS = "ogg,mov,mp3,wav,flac,aac,matroska,amr,aiff,caf,asf"
# The container, the codec, the bit rate, the file's name and its type.
ENCODINGS = {
    "m4a": ("ipod", "aac", "48k", "voice.m4a", "audio/mp4"),
    "opus": ("ogg", "libopus", "32k", "voice.ogg", "audio/ogg"),
}


class UnreadableAudio(Problem):
    pass


class Sound(NamedTuple):
    samples: bytes
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / 2 / self.rate


class Recording(NamedTuple):
    data: bytes
    name: str
    mime: str
    waveform: str


@cache
def ffmpeg() -> str:
    if found := shutil.which("ffmpeg"):
        return found
    import imageio_ffmpeg

    try:
        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except RuntimeError as error:
        raise Problem("Audio needs ffmpeg. Install it on the gateway's machine, such as: apt install ffmpeg") from error


async def decode(data: bytes, rate: int, max_minutes: float) -> Sound:
    async with worker_slot("ffmpeg", "Reading audio", FFMPEG_SECONDS):
        sound = Sound(await asyncio.to_thread(_decode, data, rate, max_minutes * 60 + 1), rate)
    if not sound.samples:
        raise UnreadableAudio("The audio is damaged, or in an unknown format. Send it again as Ogg, M4A, MP3 or WAV.")
    if sound.seconds > max_minutes * 60:
        raise Problem(f"The audio is longer than {max_minutes:g} minutes. Send it in shorter parts.")
    return sound


def _decode(data: bytes, rate: int, seconds: float) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "sound")  # not a pipe, since an M4A's index may be at its end
        source.write_bytes(data)
        reading = ["-nostdin", "-v", "quiet", "-format_whitelist", CONTAINERS, "-i", str(source)]
        writing = ["-vn", "-t", str(seconds), "-ac", "1", "-ar", str(rate), "-f", "s16le", "-"]
        try:
            done = subprocess.run([ffmpeg(), *reading, *writing], capture_output=True, timeout=FFMPEG_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise Problem("The audio took too long to read. Send a shorter recording.") from error
    return b"" if done.returncode else done.stdout


async def encode(sound: Sound, form: VoiceFormat) -> Recording:
    async with worker_slot("ffmpeg", "Making a voice note", FFMPEG_SECONDS):
        return await asyncio.to_thread(_encode, sound, form)


def _encode(sound: Sound, form: VoiceFormat) -> Recording:
    with warnings.catch_warnings(action="ignore"):  # pydub warns when ffmpeg is not on PATH
        from pydub import AudioSegment
        from pydub.exceptions import CouldntEncodeError

    container, codec, bitrate, name, mime = ENCODINGS[form]
    segment, file = AudioSegment(sound.samples, sample_width=2, frame_rate=sound.rate, channels=1), io.BytesIO()
    segment.converter = ffmpeg()
    options = ["-timelimit", str(FFMPEG_SECONDS)]  # pydub has no timeout, so ffmpeg keeps its own
    if form == "m4a":
        options += ["-movflags", "+faststart"]
    try:
        segment.export(file, format=container, codec=codec, bitrate=bitrate, parameters=options)
    except CouldntEncodeError as error:
        raise Problem(f"ffmpeg could not write the voice note. It needs the {codec} encoder.") from error
    step = max(100, len(segment) // 256 + 1)  # in milliseconds: Discord takes ten bars a second, and 256 in all
    levels = [piece.rms for piece in segment[::step]]
    loudest = max([1, *levels])
    return Recording(file.getvalue(), name, mime, base64.b64encode(bytes(255 * n // loudest for n in levels)).decode())


async def is_silent(sound: Sound) -> bool:
    """Whether nothing in the sound is louder than about -50 dB."""

    def look() -> bool:
        import numpy

        samples = numpy.frombuffer(sound.samples, "<i2")
        return max(int(samples.max()), -int(samples.min())) < 100

    return await asyncio.to_thread(look)
