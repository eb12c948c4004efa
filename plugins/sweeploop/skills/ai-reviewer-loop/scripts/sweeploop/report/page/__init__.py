"""The HTML report: one file, with no script and nothing to fetch. `document.render` draws a story of `report.story`."""
