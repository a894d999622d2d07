"""`hazprobe files`: the files that are stored on a service."""

import argparse
import sys
from collections.abc import Sequence

from hazprobe_cli.housekeeping import Actions, keeper_of
from hazprobe_cli.printable import printable


def files(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    with keeper_of(options) as client:
        match options.action:
            case "store":
                for path in options.paths:
                    print(printable(client.store(path).href), flush=True)
            case "list":
                for file in client.files(owner=options.owner):
                    about = f"{file.created:%Y-%m-%d %H:%M}  {file.bytes:>11}  {file.owner}"
                    print(printable(f"{file.href}  {about}  {file.name}"))
            case "get":
                sys.stdout.buffer.write(client.file(options.href).content())
            case _:
                for href in options.hrefs:
                    client.file(href).delete()
    return 0


def _parser() -> argparse.ArgumentParser:
    actions = Actions("files", "Keep files on a service, for any job.")
    actions.add("store", "store files, and print the /files/ID of each").add_argument(
        "paths", nargs="+", metavar="FILE"
    )
    actions.add_list("list stored files, with their times in UTC, their bytes and their owners")
    actions.add("get", "print a file's content").add_argument("href", metavar="/files/ID")
    actions.add("delete", "delete files").add_argument("hrefs", nargs="+", metavar="/files/ID")
    return actions.parser
