"""What to write instead, for the habits that cannot work here."""

import re
import traceback

NOTEBOOK_NAMES = {
    "__file__": "A cell is not a file. The working folder is Path.cwd().",
    **dict.fromkeys(("_", "Out", "In"), "Earlier results are not kept: assign one to a name."),
}
# Each is looked for in the error's type, its text and the function that raised it.
HABITS = {
    r"^EOFError: EOF when reading a line": (
        "Nobody can type here. Put the value in the code, or ask for it in your answer."
    ),
    r"^RuntimeError: .*(from a running event loop|event loop is already running)": (
        "This cell awaits, so a loop is running. Write `await main()`."
    ),
    r"^RuntimeError: no running event loop": "Create a task in the cell that awaits it.",
    r"^TypeError: .*(an awaitable is required|a coroutine was expected| in gather$)": (
        "A call to bx gives its result at once. For many at a time, use OPERATION.map(arguments)."
    ),
    r"(?s)^\w+: .*[Ee]xtension.*(INSTALL|install|autoload)": (
        "DuckDB's extensions cannot be installed. Read the file with bx.read_table, "
        "and query that frame by its name."
    ),
    r"^RuntimeError: There is no current event loop": "Write `await main()`.",
    r"^Error: unsupported locale": 'There is one locale. Format a number as in f"{amount:,.2f}".',
    r"^PyperclipException": "There is no clipboard. Print the table, or write it to a file.",
    r"^URLError: ": "There is no network. Reach data through bx.",
    r"^(ModuleNotFoundError|ImportError): (No module named|.*[Ii]nstall)": (
        "Nothing can be installed. `%pip list` names the libraries."
    ),
}


def habit_behind(error: BaseException) -> str | None:
    raised_in = traceback.extract_tb(error.__traceback__)[-1].name
    text = f"{type(error).__name__}: {str(error)[:1000]} in {raised_in}"
    return next((advice for sign, advice in HABITS.items() if re.search(sign, text)), None)
