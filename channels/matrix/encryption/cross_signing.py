"""Signs the bot's device with its account's identity. Apps distrust a device without that, or send it no keys."""

import hmac
import json
import secrets

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from channels.contract import SECRET, Values
from channels.matrix.api import Json, Refused, path
from channels.matrix.client import Client, by_password
from channels.matrix.encryption.signing import decode, encode, is_signed, signed
from channels.matrix.settings import MatrixSettings

_SEEDS = f"{SECRET}cross-signing"
_OWN_IDENTITY = "identity"  # the public master key that the bot made, which outlasts a backup without secrets
_SECRET = "m.cross_signing.self_signing"
_RESET = (
    "The server wants a sign-in for a new identity. Sign in as the bot in Element, "
    "make one under Settings, Encryption, and set recovery_key to its recovery key."
)
_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


class _Key:
    def __init__(self, seed: str) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(decode(seed))
        self.public = encode(self._private.public_key().public_bytes_raw())

    def described(self, user: str, usage: str) -> Json:
        return {"user_id": user, "usage": [usage], "keys": {f"ed25519:{self.public}": self.public}}

    def sign(self, value: Json) -> Json:
        return signed(value, value["user_id"], self.public, lambda data: encode(self._private.sign(data)))


def has_identity(user: str, known: Json) -> bool:
    """`known` is the server's answer to a query for the user's keys."""
    return user in known.get("master_keys", {})


def is_cross_signed(device: Json, known: Json) -> bool:
    user = device["user_id"]
    return any(is_signed(device, user, key, key) for key in _public_keys("self_signing", user, known))


def how_to_mend(settings: MatrixSettings) -> str:
    return (
        f"The account's identity was made elsewhere. Set {settings.config_key}.recovery_key to its recovery key. "
        "If that is lost, sign in as the bot in Element, and make a new one under Settings, Encryption."
    )


async def cross_sign(client: Client, device: Json, known: Json) -> str:
    """Sign the device, and return why not if that fails. An identity that was made elsewhere is never replaced."""
    if is_cross_signed(device, known):
        return ""
    keys = {usage: _Key(seed) for usage, seed in (await client.state.change(_seeds)).items()}
    signer: _Key | None = keys["self_signing"]
    masters, current = (_public_keys(usage, client.user, known) for usage in ("master", "self_signing"))
    try:
        if keys["master"].public in masters or not masters or await client.state.get(_OWN_IDENTITY) in masters:
            if keys["self_signing"].public not in current:
                await _upload(client, keys)
            await client.state.change(lambda values: values.__setitem__(_OWN_IDENTITY, keys["master"].public))
        else:
            signer = await _recovered(client)
            signer = signer if signer and signer.public in current else None
        if not signer:
            return "The recovery_key does not fit. " * bool(client.settings.recovery_key) + how_to_mend(client.settings)
        signatures = {client.user: {device["device_id"]: signer.sign(device)}}
        failures = (await client.call("POST", path("keys", "signatures", "upload"), signatures)).get("failures")
    except Refused as refusal:
        return f"At signing it, {refusal}." + f" {_RESET}" * ("flows" in refusal.answer)
    return f"The server refused the signature: {failures}" if failures else ""


async def _upload(client: Client, keys: dict[str, _Key]) -> None:
    """Make these keys the account's identity. To replace one, the server asks for the password."""
    route = path("keys", "device_signing", "upload")
    body = {f"{usage}_key": keys["master"].sign(key.described(client.user, usage)) for usage, key in keys.items()}
    try:
        await client.call("POST", route, body)
    except Refused as refusal:
        if not ("flows" in refusal.answer and client.settings.password):
            raise
        proof = by_password(client.settings) | {"session": refusal.answer.get("session")}
        await client.call("POST", route, body | {"auth": proof})


def _public_keys(usage: str, user: str, known: Json) -> list[str]:
    return list(known.get(f"{usage}_keys", {}).get(user, {}).get("keys", {}).values())


def _seeds(values: Values) -> dict[str, str]:
    if not (stored := values.get(_SEEDS)):
        usages = ("master", "self_signing", "user_signing")
        values[_SEEDS] = stored = json.dumps({usage: encode(secrets.token_bytes(32)) for usage in usages})
    return dict(json.loads(stored))


async def _recovered(client: Client) -> _Key | None:
    """The self-signing key from the account's secret storage, if the recovery key opens it."""
    if not (typed := client.settings.recovery_key):
        return None
    number = 0
    for character in "".join(typed.get_secret_value().split()):
        number = number * 58 + _BASE58.find(character)
    key = (number >> 8 & (1 << 256) - 1).to_bytes(32)  # between two bytes of header and one of parity
    derived = HKDF(SHA256(), 64, bytes(32), _SECRET.encode()).derive(key)
    stored = await client.call("GET", path("user", client.user, "account_data", _SECRET))
    for secret in stored.get("encrypted", {}).values():
        ciphertext = decode(secret["ciphertext"])
        if hmac.compare_digest(hmac.digest(derived[32:], ciphertext, "sha256"), decode(secret["mac"])):
            cipher = Cipher(algorithms.AES(derived[:32]), modes.CTR(decode(secret["iv"])))
            return _Key(cipher.decryptor().update(ciphertext).decode())
    return None
