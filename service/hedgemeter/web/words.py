"""Phrases that pages, plain text and reports share."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def outcome(size: int, correct: bool) -> str:
    if not size:
        return "no answer"
    return f"{'right' if correct else 'wrong'}, with {counted(size, 'option')}"
