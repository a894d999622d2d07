"""What `hazprobe jobs` and `hazprobe files` share. An owner or the operator may use either."""

import argparse
import os

from hazprobe_cli.client import Client
from hazprobe_cli.run import add_service_flags

_OPERATOR_NOTE = "Without HAZPROBE_API_KEY, HAZPROBE_OPERATOR_KEY is used. That reaches every owner's {}."


def keeper_of(options: argparse.Namespace) -> Client:
    key = os.environ.get("HAZPROBE_API_KEY") or os.environ.get("HAZPROBE_OPERATOR_KEY")
    return Client(options.url, key, patience=options.patience)


class Actions:
    def __init__(self, command: str, purpose: str) -> None:
        self._note = _OPERATOR_NOTE.format(command)
        self.parser = argparse.ArgumentParser(f"hazprobe {command}", description=purpose, epilog=self._note)
        self._actions = self.parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def add(self, name: str, purpose: str) -> argparse.ArgumentParser:
        action = self._actions.add_parser(name, help=purpose, description=purpose, epilog=self._note)
        add_service_flags(action, is_optional=False)
        return action

    def add_list(self, purpose: str) -> argparse.ArgumentParser:
        action = self.add("list", purpose)
        action.add_argument("--owner", help="only this owner's")
        return action
