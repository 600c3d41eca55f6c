"""Matrix, as the gateway and `dovecote init` know it."""

from typing import Any

from channels.manifest import Manifest


def _start_a_chat(settings: Any) -> str:
    return f"From your own Matrix account, start a direct chat with {settings.user_id}."


MANIFEST = Manifest(
    title="Matrix",
    channel="channels.matrix.channel:Matrix",
    settings="channels.matrix.settings:MatrixSettings",
    variables={"password": "MATRIX_BOT_PASSWORD"},
    extra="matrix",
    without_secrets=(
        "The bot signs in as a new device, and asks people to resend what they wrote since the backup. "
        "If it uses access_token, set one from a new sign-in."
    ),
    steps=(
        "Make an account for the bot on your homeserver. Do not use your own.\n"
        "If you made it in Element or another app, keep its recovery key: docs/matrix.md says where that goes."
    ),
    alternatives={"password": "access_token"},
    last_step=_start_a_chat,
    after_downtime="History is read",
    cut_off_send="Looked up, or repeated with its transaction id",
    tried_against="A real server: Synapse",
)
