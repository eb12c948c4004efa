"""A made-up pull request in three languages, what three bots said about it, and the agent's first edits."""

BASE = {
    "shop/export.py": """\
import csv


def export_legacy(path, rows):
    with open(path, "w") as file:
        csv.writer(file).writerows(rows)
""",
}

CHANGE = {
    "shop/export.py": BASE["shop/export.py"]
    + """

def export_orders(path, orders):
    with open(path, "w") as file:
        csv.writer(file).writerows(orders)


def export_refunds(path, refunds):
    with open(path, "a") as file:
        csv.writer(file).writerows(refunds)


def load_logo(path):
    with open(path, "rb") as image:  # open(path) would decode it
        return image.read()


def load_terms(path):
    with open(path, encoding="utf-8") as terms:
        return terms.read()


def load_footer(folder):
    return open(folder / "footer.txt").read()


def shipping(weight):
    return max(round(weight * 1.2), 5)


def handling(parcels):
    return max(len(parcels) * 2, 3)
""",
    "web/cart.ts": """\
export async function addAll(cart: Cart, items: Item[]) {
  for (const item of items) {
    await cart.add(item);
  }
  await cart.save();
}

export async function refresh(lines: Line[]) {
  for (const line of lines) {
    line.price = await fetchPrice(line.sku);
  }
}
""",
    "stock/store.go": """\
package stock

import "fmt"

func Load(db *DB, sku string) (*Item, error) {
	row, err := db.Get(sku)
	if err != nil {
		return nil, fmt.Errorf("load %s: %v", sku, err)
	}
	if row.Count < 0 {
		return nil, fmt.Errorf("negative stock")
	}
	return row.Item(), nil
}

func Save(db *DB, item *Item) error {
	if err := db.Put(item); err != nil {
		return fmt.Errorf("save %s: %v", item.SKU, err)
	}
	if err := db.Sync(); err != nil {
		return fmt.Errorf("sync: %w", err)
	}
	return nil
}
""",
}

# reviewer, severity, path, line, title, body
FINDINGS = (
    ("codex", "high", "shop/export.py", 10, "Write the export as UTF-8",
     "`open()` uses the locale's encoding, so a name such as Zoë raises on Windows. Pass `encoding=`."),
    ("gemini", "medium", "shop/export.py", 15, "Refunds depend on the platform's codec",
     "Non-ASCII text is written differently on each machine. Decode and encode as UTF-8 everywhere."),
    ("coderabbit", "medium", "web/cart.ts", 3, "Items are added one at a time",
     "Each `await` in this loop waits for the one before. Start the requests together with `Promise.all`."),
    ("codex", "medium", "stock/store.go", 8, "Keep the cause of the error",
     "Formatting `err` as text breaks `errors.Is`. Wrap it with `%w`."),
    ("gemini", "low", "shop/export.py", 34, "Is the minimum really 5?",
     "The tariff for light parcels starts at 4, so a `weight` under 4 is overcharged."),
)  # fmt: skip

# The agent fixes what was flagged, and misses the siblings.
EDITS = (
    ("shop/export.py", 10, '"w")', '"w", encoding="utf-8")'),
    ("shop/export.py", 15, '"a")', '"a", encoding="utf-8")'),
    ("shop/export.py", 34, "5)", "4)"),
    ("stock/store.go", 8, "%v", "%w"),
)
