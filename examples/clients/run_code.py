"""Runs code in bx with the Python client: python run_code.py AGENT "CODE"."""

import sys

from bx_client import BxClient, BxError


def main(agent: str, code: str) -> None:
    with BxClient() as bx:
        session = bx.create_session(agent=agent)
        try:
            cell = bx.create_cell(session["id"], code=code, wait=False)
            for event in bx.stream_cell_events(cell["id"]):
                if event["type"] == "cell.waiting" and "approvalId" in event["cell"]:
                    print(f"Waiting for {event['cell']['approvalId']}", file=sys.stderr)
            cell = bx.get_cell(cell["id"])
        finally:
            bx.end_session(session["id"])

    print(cell["stdout"] + cell.get("valueText", ""))
    if error := cell.get("error"):
        sys.exit(f"{error['code']}: {error['message']}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Give an agent and some code, and set BX_API_KEY.")
    try:
        main(sys.argv[1], sys.argv[2])
    except BxError as problem:
        sys.exit(str(problem))
