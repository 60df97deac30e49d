"""What knows no GPU: the host, files, packages, findings, the report and installers."""

VERSION = "0.3.0"
