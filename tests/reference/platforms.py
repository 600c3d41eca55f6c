"""docs/platforms.md, from the manifests."""

import re

from channels import contract
from channels.catalog import manifests
from tests.reference.markdown import table

HEAD = """# Platforms

To put the bot on a platform, run `dovecote init` and choose it, or follow the platform's page in the table.
The bot then [works alike](chat.md) on all of them:

- The model gets every word that a reader sees in a message, with its cards, buttons and hidden links.
- A long answer is split between paragraphs, lines, sentences or words.
- Streaming shows an answer as it is written, mostly by editing one message.
- Where there are no buttons, people [type their answers](chat.md#answering-a-question).
- Where there are no voice notes, audio travels as a file.
- Where history is read after downtime, it is read in order, and never from before the bot's first start.
- If a platform refuses the token, the owners are [told on another channel](running.md#trouble-notices).
  Replies wait in the outbox until you mend it and reload.

The table says what each can do, how it keeps [the guarantee](operations.md#the-guarantee), and what it was tried
against.

"""
FILES = """
## File size limits

A server of your own may allow less. So do Teams and WhatsApp for some kinds of file, and email's `max_mail_mb`.

"""


def abilities(channel):
    able = channel.capabilities
    found = {
        "notifications only": able.push,
        "buttons": able.buttons,
        "streaming": issubclass(channel, contract.Drafts),
        "typing": issubclass(channel, contract.Types),
        "speaks in audio files" if able.voice_as_file else "sends voice notes": able.voice_formats,
        "reactions": issubclass(channel, contract.Reacts),
        "reads threads": issubclass(channel, contract.ReadsThreads),
        "finds people": issubclass(channel, contract.LooksUp),
    }
    return ", ".join(name for name, has in found.items() if has).capitalize()


def row(one):
    channel = one.channel_class()
    [own_page] = re.findall(r"docs/(\w+\.md)", channel.Settings.__doc__)
    return f"[{one.title}]({own_page})", abilities(channel), one.after_downtime, one.cut_off_send, one.tried_against


def file_sizes(one):
    channel = one.channel_class()
    taken = f"{channel.capabilities.download_bytes >> 20} MB" if issubclass(channel, contract.Downloads) else ""
    return one.title, taken, f"{channel.capabilities.upload_bytes >> 20} MB"


def built_in():
    """The manifests by name, without plug-ins. Chat platforms come before push services."""
    ours = {name: one for name, one in manifests().items() if one.channel.startswith("channels.")}
    return dict(sorted(ours.items(), key=lambda pair: (bool(pair[1].purpose), pair[1].title)))


def page():
    heads = ["Platform", "Abilities", "After downtime", "A send that was cut off", "Tried against"]
    sizes = table(["Platform", "A file to the bot", "A file from the bot"], map(file_sizes, built_in().values()))
    return HEAD + table(heads, map(row, built_in().values())) + FILES + sizes
