"""The bot's signed-in device. It signs in once, and keeps that device across restarts and replicas."""

import asyncio
import secrets
from functools import partial
from typing import Any, NamedTuple

from channels.contract import SECRET, State, Values
from channels.errors import Permanent, Transient
from channels.matrix.api import Api, Json, Refused, path
from channels.matrix.settings import MatrixSettings
from messages.secrets import conceal

DEVICE_NAME = "Dovecote"
# The device's name is no secret, but is of no use without its keys, and so must be left out of a backup with them.
_DEVICE, _TOKEN = f"{SECRET}login", f"{SECRET}token"


class Login(NamedTuple):
    device: str
    token: str = ""


def by_password(settings: MatrixSettings) -> Json:
    return {
        "type": "m.login.password",
        "identifier": {"type": "m.id.user", "user": settings.user_id},
        "password": settings.password and settings.password.get_secret_value(),
    }


async def sign_in(api: Api, settings: MatrixSettings, device: str = "") -> Login:
    """Sign in with the password, or ask whose the configured token is. Raises `Permanent` with the key to mend."""
    key = f"{settings.config_key}.{'access_token' if settings.access_token else 'password'}"
    try:
        if settings.access_token:
            token = settings.access_token.get_secret_value()
            answer = await api.request("GET", path("account", "whoami"), token=token)
        else:
            body = by_password(settings) | {"initial_device_display_name": DEVICE_NAME}
            answer = await api.request("POST", path("login"), body | ({"device_id": device} if device else {}))
            conceal(token := answer["access_token"])
    except Refused as refusal:
        raise Permanent(f"Cannot sign in as {settings.user_id}: {refusal}. Check {key} and user_id.") from None
    if answer["user_id"] != settings.user_id:
        raise Permanent(f"{key} is that of {answer['user_id']}. Set user_id to that, or use the bot's own.")
    if not answer.get("device_id"):
        raise Permanent(f"{key} belongs to no device, so it cannot encrypt. Use one that came from a sign-in.")
    return Login(answer["device_id"], token)


class Client:
    state: State  # the gateway hands it over right after the channel is made

    def __init__(self, settings: MatrixSettings) -> None:
        self.settings, self.user, self.api = settings, settings.user_id, Api(settings)
        self._login: Login | None = None
        self._refusal = ""
        self._signing_in = asyncio.Lock()

    async def login(self) -> Login:
        async with self._signing_in:
            if self._refusal:  # trying a wrong password for every waiting reply would lock the account
                raise Permanent(self._refusal)
            try:
                self._login = self._login or await self._restore_or_sign_in()
            except Permanent as error:
                self._refusal = str(error)
                raise
            return self._login

    async def call(self, method: str, route: str, body: Any = None, **options: Any) -> Any:
        """`Api.request`, signed in."""
        login = await self.login()
        try:
            return await self.api.request(method, route, body, token=login.token, **options)
        except Refused as refusal:
            if refusal.code != "M_UNKNOWN_TOKEN":
                raise
            await self.state.change(partial(_expire, login, bool(refusal.answer.get("soft_logout"))))
            self._login = None
            # The caller must start over, since what it has encrypted belongs to the old device.
            raise Transient("the Matrix server has signed the bot out") from None

    async def _restore_or_sign_in(self) -> Login:
        if self.settings.access_token:
            return await sign_in(self.api, self.settings)
        # The device is named before it exists, so that a crash or a second replica does not make another.
        if not (login := await self.state.change(_stored)).token:
            login = await sign_in(self.api, self.settings, login.device)
            await self.state.change(partial(_store, login))
        conceal(login.token)
        return login


def _stored(values: Values) -> Login:
    if device := values.get(_DEVICE):
        return Login(device, values.get(_TOKEN) or "")
    _store(login := _new_device(), values)
    return login


def _store(login: Login, values: Values) -> None:
    values[_DEVICE], values[_TOKEN] = login


def _expire(login: Login, keeps_device: bool, values: Values) -> None:
    if _stored(values) == login:  # otherwise another replica has signed in again already
        _store(Login(login.device) if keeps_device else _new_device(), values)


def _new_device() -> Login:
    return Login(secrets.token_hex(5).upper())
