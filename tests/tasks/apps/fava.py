"""Fava, which edits a Beancount ledger in a text file."""

import re

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.task import App, Task, click, fill

LEDGER = """option "title" "Home"
option "operating_currency" "EUR"
2024-01-01 open Assets:Bank
2024-01-01 open Assets:Wallet
2024-01-01 open Expenses:Food
2024-01-01 open Expenses:Rent
2024-01-01 open Income:Salary

2024-01-25 * "Acme" "January pay"
  Assets:Bank  3100.00 EUR
  Income:Salary

2024-02-01 * "Landlord" "February rent"
  Expenses:Rent  945.50 EUR
  Assets:Bank

2024-02-03 * "Bakery" "Bread"
  Expenses:Food  4.35 EUR
  Assets:Bank

2024-02-09 * "Grocer" "Apples"
  Expenses:Food  7.80 EUR
  Assets:Bank
"""


def start():
    def command(port, home):
        (home / "home.beancount").write_text(LEDGER)
        return [
            need_cached("fava", "env", "bin", "fava"),
            "--host=127.0.0.1",
            f"--port={port}",
            home / "home.beancount",
        ]

    return servers.program(command)


def ledger(site):
    return " ".join((site.home / "home.beancount").read_text().split())


def has_expense(site, payee, amount):
    return re.search(rf'"{payee}" "" Expenses:Food {amount} EUR Assets:Wallet', ledger(site))


ADD = [
    click("link", "+"),
    fill("combobox", "Payee", "{payee}"),
    fill("combobox", "Account", "Expenses:Food", nth=0),
    fill("combobox", "Amount", "{amount} EUR", nth=0),
    fill("combobox", "Account", "Assets:Wallet", nth=1),
    click("button", "Save"),
]

TASKS = [
    Task(
        "add-expense",
        "Record {amount} EUR of food, paid to {payee} from the wallet.",
        ADD,
        has_expense,
        {"payee": ("Butcher", "Dairy"), "amount": ("23.40", "6.15")},
        path="home/journal/",
        shows="Stored 1 entries",
    ),
    Task(
        "run-query",
        "What is the total of {account}? Ask with a query.",
        [
            click("link", "Query"),
            fill("textbox", None, "SELECT account, sum(position) WHERE account = '{account}'"),
            click("button", "Submit"),
        ],
        lambda site, account: re.search(rf"{account} ([\d.]+) EUR", ledger(site))[1],
        {"account": ("Expenses:Rent", "Expenses:Rent")},
        path="home/journal/",
        reads="Expenses:Rent",
    ),
    Task(
        "delete-entry",
        "Delete the transaction with {payee}.",
        [click("link", "2024", within="{payee}"), click("button", "Delete")],
        lambda site, payee: payee not in ledger(site),
        {"payee": ("Bakery", "Grocer")},
        path="home/journal/",
    ),
    Task(
        "add-expense-offline",
        "Record {amount} EUR of food, paid to {payee} from the wallet, as the server stops.",
        ADD,
        has_expense,
        {"payee": ("Kiosk", "Canteen"), "amount": ("2.20", "8.90")},
        path="home/journal/",
        outage=True,
    ),
]

APP = App("Fava", "Svelte", start, TASKS)
