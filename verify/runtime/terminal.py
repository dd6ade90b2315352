"""Users' text on a terminal."""


def printable(text: str, keep: str = "") -> str:
    """With a space for each control character but those kept, so that the text cannot drive the terminal."""
    return "".join(character if character.isprintable() or character in keep else " " for character in text)
