"""The program's version, which every saved session records."""

VERSION = "0.3.0"
