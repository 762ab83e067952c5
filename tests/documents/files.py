"""Office files made by the libraries that people make them with."""

import zipfile
from io import BytesIO

import docx
import openpyxl


def word():
    document = docx.Document()
    document.add_heading("Pumps", 0)
    document.add_paragraph("Read ").add_run("this").bold = True
    document.add_heading("Parts", 2)
    document.add_paragraph("Valve", style="List Bullet")
    cells = document.add_table(2, 2)._cells
    for cell, text in zip(cells, ("Part", "Price", "Seal", "3"), strict=True):
        cell.text = text
    document.save(saved := BytesIO())
    return saved.getvalue()


def workbook(merge=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merge:
        book.worksheets[0].merge_cells(cells)
    book.save(saved := BytesIO())
    return saved.getvalue()


def archive(members):
    with zipfile.ZipFile(saved := BytesIO(), "w", zipfile.ZIP_DEFLATED) as made:
        for name, content in members.items():
            made.writestr(name, content)
    return saved.getvalue()
