"""The bot's device keys and its Olm sessions with other devices.

A session changes with every message, so all of this runs inside `State.change`, and nothing is kept in memory.
"""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from vodozemac import Account, AnyOlmMessage, Curve25519PublicKey, Session

from channels.contract import SECRET, Values
from channels.matrix.api import Json, compact
from channels.matrix.encryption.signing import decode, encode, signed

OLM, MEGOLM = "m.olm.v1.curve25519-aes-sha2", "m.megolm.v1.aes-sha2"
ONE_TIME_KEY = "signed_curve25519"
PICKLE_KEY = bytes(32)  # vodozemac needs one; the database is what keeps the keys private
MAX_SESSIONS = 8  # with one device
MAX_REMEMBERED = 200  # messages from one device, so that one which comes again is not taken for a broken session
REPAIR_SECONDS = 3600


class Device(NamedTuple):
    user: str
    id: str
    identity_key: str
    signing_key: str


class BrokenSession(ValueError):
    """The sender uses a session that this device lacks, as after an old backup was restored."""


@dataclass
class _Peer:
    sessions: list[str] = field(default_factory=list)  # pickled, with the one to send by first
    seen: list[str] = field(default_factory=list)
    repaired_at: float = 0


class Olm:
    def __init__(self, user: str, device: str, values: Values) -> None:
        self._values, self._account_key = values, f"{SECRET}device {device}"
        if stored := values.get(self._account_key):
            self._account = Account.from_pickle(stored, PICKLE_KEY)
        else:
            self._account = Account()
            self._save_account()
        self.own = Device(user, device, self._account.curve25519_key.to_base64(), self._account.ed25519_key.to_base64())

    def device_keys(self) -> Json:
        own = self.own
        keys = {f"curve25519:{own.id}": own.identity_key, f"ed25519:{own.id}": own.signing_key}
        return self._signed({"user_id": own.user, "device_id": own.id, "algorithms": [OLM, MEGOLM], "keys": keys})

    def new_one_time_keys(self, count: int) -> Json:
        """They count as published at once. A key that is never uploaded is harmless; one uploaded twice is not."""
        self._account.generate_one_time_keys(count)
        keys = [key.to_base64() for key in self._account.one_time_keys.values()]
        self._account.mark_keys_as_published()
        self._save_account()
        # Each is named after itself, since a restored backup would count through the same numbers again.
        return {f"{ONE_TIME_KEY}:{decode(key).hex()[:16]}": self._signed({"key": key}) for key in keys}

    def has_session(self, device: Device) -> bool:
        return bool(self._peer(device.identity_key).sessions)

    def start_session(self, device: Device, one_time_key: str) -> None:
        keys = map(Curve25519PublicKey.from_base64, (device.identity_key, one_time_key))
        self._put_first(
            device.identity_key, self._peer(device.identity_key), self._account.create_outbound_session(*keys)
        )

    def may_repair(self, identity_key: str) -> bool:
        """Whether to start a new session with this device, which is allowed once an hour."""
        peer = self._peer(identity_key)
        if allowed := time.time() - peer.repaired_at > REPAIR_SECONDS:
            peer.repaired_at = time.time()
            self._save_peer(identity_key, peer)
        return allowed

    def encrypt(self, device: Device, kind: str, content: Json) -> Json:
        payload = {
            "type": kind,
            "content": content,
            "sender": self.own.user,
            "sender_device": self.own.id,
            "keys": {"ed25519": self.own.signing_key},
            "recipient": device.user,
            "recipient_keys": {"ed25519": device.signing_key},
        }
        peer = self._peer(device.identity_key)
        session = Session.from_pickle(peer.sessions.pop(0), PICKLE_KEY)
        number, body = session.encrypt(compact(payload)).to_parts()
        self._put_first(device.identity_key, peer, session)
        ciphertext = {device.identity_key: {"type": number, "body": encode(bytes(body))}}
        return {"algorithm": OLM, "sender_key": self.own.identity_key, "ciphertext": ciphertext}

    def decrypt(self, sender: str, content: Json) -> Json | None:
        """The payload, or None if this message was read before."""
        identity_key = Curve25519PublicKey.from_base64(content["sender_key"]).to_base64()
        ours, peer = content["ciphertext"][self.own.identity_key], self._peer(identity_key)
        if (digest := hashlib.sha256(body := decode(ours["body"])).hexdigest()[:12]) in peer.seen:
            return None
        session, plaintext = self._open(identity_key, peer, AnyOlmMessage.from_parts(ours["type"], body))
        peer.seen = [*peer.seen, digest][-MAX_REMEMBERED:]
        self._put_first(identity_key, peer, session)
        payload: Json = json.loads(plaintext)
        named = payload["sender"], payload["recipient"], payload["recipient_keys"]["ed25519"]
        if named != (sender, self.own.user, self.own.signing_key):
            raise ValueError("it was written by or for somebody else")
        return payload

    def _open(self, identity_key: str, peer: _Peer, message: AnyOlmMessage) -> tuple[Session, bytes]:
        for pickled in peer.sessions:
            session = Session.from_pickle(pickled, PICKLE_KEY)
            with suppress(ValueError):
                plaintext = session.decrypt(message)
                peer.sessions.remove(pickled)
                return session, plaintext
        if first := message.to_pre_key():
            with suppress(ValueError):
                opened = self._account.create_inbound_session(Curve25519PublicKey.from_base64(identity_key), first)
                self._save_account()  # that used up a one-time key
                return opened
        raise BrokenSession("no session fits it")

    def _signed(self, value: Json) -> Json:
        return signed(value, self.own.user, self.own.id, lambda data: self._account.sign(data).to_base64())

    def _save_account(self) -> None:
        self._values[self._account_key] = self._account.pickle(PICKLE_KEY)

    def _peer(self, identity_key: str) -> _Peer:
        return _Peer(**json.loads(self._values.get(f"{self._account_key} with {identity_key}") or "{}"))

    def _put_first(self, identity_key: str, peer: _Peer, session: Session) -> None:
        peer.sessions = [session.pickle(PICKLE_KEY), *peer.sessions][:MAX_SESSIONS]
        self._save_peer(identity_key, peer)

    def _save_peer(self, identity_key: str, peer: _Peer) -> None:
        self._values[f"{self._account_key} with {identity_key}"] = json.dumps(asdict(peer))
