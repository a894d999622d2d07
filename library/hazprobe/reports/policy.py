"""The content security policy, which lets a page apply its one style sheet and do nothing else."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

TEMPLATES = Path(__file__).with_name("templates")
STYLE_SHEET = (TEMPLATES / "report.css").read_text(encoding="utf-8")


def policy_for(style_sheet: str, form_action: str = "'none'") -> str:
    digest = b64encode(sha256(style_sheet.encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'sha256-{digest}'; "
        f"img-src data:; base-uri 'none'; form-action {form_action}"
    )


CONTENT_SECURITY_POLICY = policy_for(STYLE_SHEET)
"""The policy of a report, and of a figure that is served alone as SVG."""
