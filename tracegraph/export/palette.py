"""The colours of labels and of link origins, which all pictures share. Each is legible on white and on black."""

COLOURS = {
    "Issue": "#e8833a",
    "Commit": "#8b6ee8",
    "Requirement": "#e0568f",
    "Doc": "#1fa58a",
    "CodeElement": "#3d8bf2",
    "TestResult": "#8a9a22",
    "Setting": "#b0783c",
    "declared": "#64748b",
    "confirmed": "#22a355",
    "predicted": "#e19a06",
    "augmented": "#c962dc",
    "salient": "#1fa58a",
    "REJECTED": "#e5484d",
}
PLAIN_EDGE = "#a3adbd"
