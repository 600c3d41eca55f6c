"""Adds an installation's settings and folders to a backup."""

import os
from pathlib import Path
from zipfile import ZipFile

from sqlalchemy import Connection

from gateway.cli.moving import SETTINGS_ENTRY, SavedSettings, folders_of
from gateway.cli.moving.secrets import delete_secrets, without_secrets
from gateway.config.loading import config_path, dotenv_values, read_text
from gateway.config.settings import Config
from gateway.config.variables import variables_in_use
from messages.text import storable
from storage.backup import folders


class Packing:
    def __init__(self, config: Config, archive: Path, with_secrets: bool) -> None:
        self._config, self._archive, self._with_secrets = config, archive, with_secrets
        self.remarks = [
            "It holds your tokens and keys, unencrypted."
            if with_secrets
            else "Tokens, passwords and API keys are left out. To save them too, add --with-secrets."
        ]

    def add_to(self, zipped: ZipFile, copy: Connection) -> None:
        zipped.writestr(SETTINGS_ENTRY, self._settings(copy).model_dump_json(indent=2))
        for name, root in folders_of(self._config).items():
            for path in folders.pack(zipped, name, root, self._archive):
                self.remarks.append(f"Left out {storable(str(path))}, which cannot be read or has no UTF-8 name.")

    def _settings(self, copy: Connection) -> SavedSettings:
        config, path = self._config, config_path(self._config.config_file)
        text, in_use = read_text(path), {name: os.environ[name] for name in variables_in_use(config)}
        variables = dotenv_values(path.with_name(".env")) | in_use
        if self._with_secrets:
            token = "" if config.gateway.token else config.token
            return SavedSettings(config=text, variables={**variables}, token=token)
        text, written_out = without_secrets(text, config)
        left_out = delete_secrets(copy, config)
        if not config.gateway.token:
            left_out.append("The operator's token. Scripts need the new one, from the file `token` in data_dir.")
        return SavedSettings(config=text, variables=dict.fromkeys([*variables, *written_out]), left_out=left_out)
