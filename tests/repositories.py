"""Real git repositories for the tests, and one small project that has every kind of link."""

import json
import os
import random
import subprocess
from datetime import UTC, datetime, timedelta

START = datetime(2024, 1, 1, tzinfo=UTC)


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


class Repository:
    def __init__(self, path):
        path.mkdir(parents=True, exist_ok=True)
        self.path, self.time, self.author = path, START, "Ada Park"
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        identity = {"NAME": self.author, "EMAIL": "dev@example.org", "DATE": self.time.isoformat()}
        environment = {
            f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()
        }
        environment |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(["git", *arguments], cwd=self.path, env=environment, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def commit(self, message, files=None, at=None):
        self.time = at or self.time + timedelta(hours=1)
        write(self.path, files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "-m", message)
        return self.git("rev-parse", "HEAD")

    def merge(self, message, commits):
        """Make `commits` on a branch and merge it. Returns the merge and those commits."""
        self.git("checkout", "--quiet", "-B", "topic")
        made = [self.commit(*each) for each in commits]
        self.git("checkout", "--quiet", "main")
        self.time += timedelta(hours=1)
        self.git("merge", "--quiet", "--no-ff", "-m", message, "topic")
        return self.git("rev-parse", "HEAD"), made


CODE = {
    "shop/__init__.py": "",
    "shop/cart.py": '''from shop.prices import PriceList


class ShoppingCart:
    """Holds the items that a customer has chosen, and adds up their total."""

    def __init__(self, prices: PriceList):
        self.prices = prices

    def grand_total(self):
        return self.prices.unit_price("tea")
''',
    "shop/prices.py": """class PriceList:
    def unit_price(self, item):
        return 3
""",
    "README.md": """# Shop

## The shopping cart

Use a `ShoppingCart` to hold the items that a customer has chosen. You can create a `ShoppingCart` for each
visit, and the `ShoppingCart` adds up their total.

```python
cart = ShoppingCart(PriceList())
```

## Licence

Free for all.
""",
}
PARTS = (
    "invoice",
    "basket",
    "voucher",
    "warehouse",
    "courier",
    "refund",
    "wishlist",
    "catalogue",
    "receipt",
    "loyalty",
)
FAULTS = (
    ("{} export crashes on unicode names", "Encode unicode names in the {} export"),
    ("{} page times out under load", "Cache the {} page to stop timeouts"),
    ("{} amount is rounded wrongly", "Round the {} amount half up"),
    ("{} emails are sent twice", "Send {} emails only once"),
    ("{} search ignores capital letters", "Fold capital letters in {} search"),
    ("{} history shows the wrong timezone", "Use the customer's timezone in {} history"),
)


class Shop:
    """60 fixed issues. Every fifth fix does not name its issue, and one fix has a follow-up that does not either."""

    def __init__(self, folder):
        repository, chance = Repository(folder / "shop"), random.Random(0)
        repository.commit("Begin the shop", CODE)
        self.path, self.fixes, self.unnamed, self.issue_rows = repository.path, {}, [], []
        cases = [(part, fault) for part in PARTS for fault in FAULTS]
        chance.shuffle(cases)
        for number, (part, (title, subject)) in enumerate(cases, 1):
            key, opened = f"SHOP-{number}", START + timedelta(days=3 * number)
            fixed = opened + timedelta(hours=chance.randint(5, 60))
            repository.author = chance.choice(["Ada Park", "Ben Osei", "Chen Wei"])
            subject = subject.format(part)
            files = {f"shop/{part}_{number}.py": f"# {subject}\n"}
            self.fixes[key] = repository.commit(subject if number % 5 == 0 else f"{key}: {subject}", files, fixed)
            self.unnamed += [key] * (number % 5 == 0)
            if number == 7:
                files = {name: text * 2 for name, text in files.items()}
                self.follow_up = repository.commit(f"{subject}, again", files, fixed + timedelta(minutes=2))
            repository.commit(
                chance.choice(["Tidy imports", "Update the changelog", "Bump the version"]),
                at=opened + timedelta(hours=70),
            )
            self.issue_rows.append(
                {
                    "id": key,
                    "title": title.format(part).capitalize(),
                    "body": f"Customers report that the {title.format(part)}.",
                    "created_at": opened.isoformat(),
                    "closed_at": (fixed + timedelta(minutes=5)).isoformat(),
                    "assignee": repository.author,
                    "resolution": "Fixed",
                }
            )
        self.issue_rows.append(self.issue_rows[9] | {"id": "SHOP-98", "resolution": "Duplicate"})
        self.issue_rows.append({"id": "SHOP-99", "title": "Offer a dark theme", "created_at": "2024-03-01T00:00:00Z"})
        self.issues = write_lines(folder / "issues.jsonl", self.issue_rows)
