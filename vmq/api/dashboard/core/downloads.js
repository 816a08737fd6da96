// Saves what the page has fetched. A plain link to the API would need the token in its URL.

const KEPT_MS = 60_000;

export function save(blob, name) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), KEPT_MS);
}

/** A cell that a spreadsheet would take for a formula gets an apostrophe. */
export function csv(rows) {
  const cell = (value) => {
    const text = String(value ?? "").replace(/^[=+\-@\t\r]/, "'$&");
    return `"${text.replaceAll('"', '""')}"`;
  };
  return new Blob(rows.map((row) => `${row.map(cell).join(",")}\r\n`));
}
