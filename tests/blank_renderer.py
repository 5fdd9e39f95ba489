"""A renderer that draws nothing."""


class Blanks:
    """Stands in for Qt, and keeps the page that it was asked to print."""

    def png(self, figure, low=False):
        size = (300).to_bytes(4) + (200).to_bytes(4)
        return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + size + bytes(9) + b"\0\0\0\0IEND" + bytes(4)

    def __init__(self):
        self.documents = []

    def pdf(self, document):
        self.documents.append([item for group in document.groups for item in group])
        return b"%PDF"
