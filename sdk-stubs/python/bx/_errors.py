class Error(Exception):
    """A call failed. `code` says how: denied, invalid_arguments, upstream_error and so on."""

    __module__ = "bx"

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(code, message, status)
        self.code = code
        self.message = message
        self.status = status
        """The business system's HTTP status, if it answered."""
        self.details: dict[str, object] = {}
        """Further facts, such as a rejection's `comment` or a change set's `applied` writes."""

    def __str__(self) -> str:
        return self.message
