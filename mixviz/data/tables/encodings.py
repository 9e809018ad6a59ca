"""From the bytes of a text file to UTF-8."""

import codecs

import charset_normalizer

from mixviz.errors import InputError

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp949": "Korean (cp949)",
    "cp1252": "Western (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp932": "Japanese (cp932)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (cp950)",
    "mac_roman": "Western (Mac Roman)",
}
# Given more to choose from, detection misreads short headers above numbers.
_DETECTED = ["utf_8", "utf_16", "cp949", "cp1252"]
NOT_TEXT = (
    "The file is text whose encoding must be set, or it is not a table in a known format (CSV or "
    "other text, Excel, Parquet). If it is compressed, unpack it."
)


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        # Scoring one character leaves the choice to what decodes: tables do not read like prose.
        match = charset_normalizer.from_bytes(
            data,
            steps=1,
            chunk_size=1,
            threshold=10,
            cp_isolation=_DETECTED,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise InputError(NOT_TEXT)
        encoding = match.encoding
    if encoding == "utf_8" and data.isascii():  # Nothing to convert or check.
        return data, encoding
    try:
        data = data.decode(encoding).encode()
    except (LookupError, ValueError) as error:
        raise InputError(f"The file cannot be read with the encoding {encoding}.") from error
    return data.removeprefix(codecs.BOM_UTF8) or b"\n", encoding
