"""Results as Markdown."""


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def table(title, columns, rows):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def ratios(title, rows):
    """Each row is the work, the peer, and what Myna and the peer needed."""

    def cells(work, peer, ours, theirs):
        spell = (lambda size: f"{size / 2**20:.1f} MiB") if work.startswith("Memory") else duration
        return work, peer, spell(ours), spell(theirs), f"{theirs / ours:,.{2 if theirs < 10 * ours else 0}f}x"

    table(title, ("Work", "Beside", "Myna", "Peer", "Peer / Myna"), (cells(*row) for row in rows))
