"""Write a table as Excel does, with shared strings. The usual libraries would take minutes."""

from pathlib import Path
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
MEDIA_TYPE = "application/vnd.openxmlformats"
# Excel's number for the first day of 1970.
UNIX_EPOCH = 25_569
# The second format is Excel's own for a date.
STYLES = (
    '<fonts count="1"><font/></fonts><fills count="1"><fill/></fills>'
    '<borders count="1"><border/></borders>'
    '<cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="14" applyNumberFormat="1"/></cellXfs>'
)


def element(name: str, content: str, namespace: str = MAIN) -> str:
    return f'<{name} xmlns="{namespace}">{content}</{name}>'


def relations(**targets: str) -> str:
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}.xml"/>'
        for kind, target in targets.items()
    )
    return element("Relationships", listed, f"{SCHEMAS}/package/2006/relationships")


def content_types(**kinds: str) -> str:
    listed = f'<Default Extension="rels" ContentType="{MEDIA_TYPE}-package.relationships+xml"/>'
    listed += "".join(
        f'<Override PartName="/xl/{part}.xml" '
        f'ContentType="{MEDIA_TYPE}-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in kinds.items()
    )
    return element("Types", listed, f"{SCHEMAS}/package/2006/content-types")


def rows(table: pl.DataFrame, strings: pl.Series, first: int) -> str:
    line = pl.int_range(first, first + pl.len())

    def cell(letter: str, column: pl.Series) -> pl.Expr:
        value, kind = pl.col(column.name), ""
        if column.dtype == pl.String:
            value, kind = value.replace_strict(strings, range(len(strings))), ' t="s"'
        elif column.dtype == pl.Date:
            value, kind = value.cast(pl.Int32) + UNIX_EPOCH, ' s="1"'
        return pl.format(f'<c r="{letter}{{}}"{kind}><v>{{}}</v></c>', line, value)

    cells = pl.concat_str(map(cell, ascii_uppercase, table.get_columns()))
    return str(table.select(pl.format('<row r="{}">{}</row>', line, cells).str.join()).item())


def write_workbook(table: pl.DataFrame, path: Path) -> None:
    """The table has at most 26 columns, no empty cell, and no text that XML must escape."""
    header = pl.DataFrame({name: [name] for name in table.columns})
    texts = [column for part in (header, table) for column in part if column.dtype == pl.String]
    strings = pl.concat(texts).unique(maintain_order=True)
    size = f'<dimension ref="A1:{ascii_uppercase[table.width - 1]}{len(table) + 1}"/>'
    cells = f"<sheetData>{rows(header, strings, 1)}{rows(table, strings, 2)}</sheetData>"
    sheet = f'<sheet xmlns:r="{RELATIONS}" name="Sheet1" sheetId="1" r:id="worksheet"/>'
    parts = {
        "[Content_Types].xml": content_types(
            workbook="sheet.main", sheet="worksheet", styles="styles", sharedStrings="sharedStrings"
        ),
        "_rels/.rels": relations(officeDocument="xl/workbook"),
        "xl/_rels/workbook.xml.rels": relations(
            worksheet="sheet", styles="styles", sharedStrings="sharedStrings"
        ),
        "xl/workbook.xml": element("workbook", f"<sheets>{sheet}</sheets>"),
        "xl/styles.xml": element("styleSheet", STYLES),
        "xl/sharedStrings.xml": element(
            "sst", ("<si><t>" + strings + "</t></si>").str.join().item()
        ),
        "xl/sheet.xml": element("worksheet", size + cells),
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
