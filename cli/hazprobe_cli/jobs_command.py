"""`hazprobe jobs`: the jobs that are on a service."""

import argparse
from collections.abc import Sequence

from hazprobe_cli.housekeeping import Actions, keeper_of
from hazprobe_cli.printable import printable
from hazprobe_jobs.store.records import Status


def jobs(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    with keeper_of(options) as client:
        if options.action == "list":
            for job in client.jobs(owner=options.owner, status=options.status):
                about = f"{job.created:%Y-%m-%d %H:%M}  {job.status:<10}  {job.process_id:<19}"
                print(printable(f"{job.id}  {about}  {job.owner}"))
        else:
            # Every id is looked up first, so that a mistyped one is reported and nothing is deleted.
            for job in [client.job(job_id).found() for job_id in options.ids]:
                job.delete()
    return 0


def _parser() -> argparse.ArgumentParser:
    actions = Actions("jobs", "List and delete the jobs on a service.")
    actions.add_list("list jobs, newest first, with their times in UTC and their owners").add_argument(
        "--status",
        action="append",
        default=[],
        choices=[status.value for status in Status if status is not Status.DISMISSED],
        help="only such jobs; it may be repeated",
    )
    actions.add("delete", "stop jobs and remove their data").add_argument("ids", nargs="+", metavar="ID")
    return actions.parser
