"""A purchasing assistant: python assistant.py "Restock MAT-0042", with bx.yaml beside it.

BX_API_KEY is the application's key. PERSON_TOKEN is the key or the access token with which the
person signed in.
"""

import os
import sys
from decimal import Decimal
from typing import Any, Literal

from bx_client import BxClient, Event, read_only

WEEKLY_GOAL = "List the materials that are below their reorder point. Order nothing."

# The application's own data, which bx has no connector for.
BUDGETS = {
    "Shanghai": Decimal("18000.00"),
    "Shenzhen": Decimal("2500.50"),
    "Chengdu": Decimal("0.00"),
}


@read_only
def budget_left(warehouse: Literal["Shanghai", "Shenzhen", "Chengdu"]) -> Decimal:
    """What a warehouse may still spend this month, in USD."""
    return BUDGETS[warehouse]


def ask(question: dict[str, Any]) -> str:
    choices = question.get("choices") or []
    prompt = f"{question['question']} {' / '.join(map(str, choices))}\n"
    answer = input(prompt)
    while choices and answer not in choices:
        answer = input(prompt)
    return answer


def show(event: Event) -> None:
    if event["type"] == "cell.waiting" and "approvalId" in event["cell"]:
        print(f"An approver must decide request {event['cell']['approvalId']}.")


def review_weekly(bx: BxClient, person: str) -> str:
    """Schedules the person's review, unless they have one, and says when it is next due."""
    labels = {"reviewFor": person}
    schedule = next(bx.list_schedules(metadata=labels), None) or bx.create_schedule(
        cron="0 8 * * MON",
        timezone="Asia/Shanghai",
        agent="buyer",
        goal=WEEKLY_GOAL,
        on_behalf_of=person,
        metadata={**labels},
    )
    return schedule.get("nextRunAt") or "when it is resumed"


def main(goal: str) -> None:
    with BxClient(key=os.environ["PERSON_TOKEN"]) as as_person:
        person = as_person.get_me()["subject"]

    with BxClient() as bx:
        run = bx.run(
            agent="buyer",
            goal=goal,
            on_behalf_of=person,
            tools=[budget_left],
            on_question=ask,
            on_event=show,
        )
        if error := run.get("error"):
            sys.exit(f"{error['code']}: {error['message']}")
        print(run.get("answer"))
        print(f"Next stock review: {review_weekly(bx, person)}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or "PERSON_TOKEN" not in os.environ:
        sys.exit("Say what to buy, and set BX_API_KEY and PERSON_TOKEN.")
    main(sys.argv[1])
