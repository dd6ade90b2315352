"""Reading a results folder, and typing into its sheets as a person would."""

import csv

import openpyxl

CLASS = "student,1a,1b\ns1,0.5*(mu/sigma)^2,x\ns2,mu^2/sigma^2,(x\ns3,(mu/sigma)^2,\n"


def outcomes(results):
    return {student.id: [(q.outcome, q.score) for q in student.questions] for student in results.students}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def typed(table, first_cell, cells):
    """A copy of the table, with these cells in the row that opens with `first_cell`."""
    header, *body = [list(row) for row in table]
    (row,) = (row for row in body if row[0] == first_cell)
    for title, value in cells.items():
        row[header.index(title)] = value
    return [header, *body]


def save(path, table, encoding="utf-8", delimiter=","):
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=delimiter).writerows(table)


def type_in(path, first_cell, cells, **options):
    save(path, typed(rows(path), first_cell, cells), **options)
