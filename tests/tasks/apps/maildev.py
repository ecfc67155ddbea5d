"""MailDev, with a few mails."""

import smtplib
from contextlib import contextmanager

from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, click

SUBJECTS = ("Invoice 7", "Invoice 71", "Welcome aboard", "Your parcel", "Quarterly report", "Lunch on Friday")


@contextmanager
def start():
    with servers.maildev() as site:
        with smtplib.SMTP("127.0.0.1", site.smtp_port, local_hostname="localhost") as smtp:
            for number, subject in enumerate(SUBJECTS):
                head = (
                    f"From: desk{number}@example.com\nTo: me@example.com\nSubject: {subject}\nContent-Type: text/html"
                )
                smtp.sendmail("desk@example.com", "me@example.com", f"{head}\n\n<p>Reference {7919 * (number + 2)}</p>")
        yield site


def mails(site):
    return {mail["subject"]: mail for mail in api(site, "api/email")}


TASKS = [
    Task(
        "delete-mail",
        "Delete the mail “{subject}”.",
        [click(text="{subject}"), click("button", "Delete email")],
        lambda site, subject: subject not in mails(site) and "Invoice 71" in mails(site),
        {"subject": ("Invoice 7", "Your parcel")},
    ),
    Task(
        "find-reference",
        "Which reference does the mail “{subject}” give?",
        [click(text="{subject}")],
        lambda site, subject: mails(site)[subject]["html"].split()[1].partition("<")[0],
        {"subject": ("Quarterly report", "Lunch on Friday")},
        reads="Reference",
    ),
]

APP = App("MailDev", "React", start, TASKS)
