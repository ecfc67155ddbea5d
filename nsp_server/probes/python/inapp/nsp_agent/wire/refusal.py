"""A request that was not carried out."""


class RefusalError(Exception):
    def __init__(self, message: str, code: str = "invalid_request") -> None:
        super().__init__(message)
        self.answer = {"refused": message, "code": code}
