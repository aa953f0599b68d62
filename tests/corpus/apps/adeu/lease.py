"""Writes a short Word document."""

from docx import Document

lease = Document()
lease.add_heading("Allotment lease", 1)
lease.add_paragraph("The tenant may grow vegetables on plot 14.")
lease.add_heading("Rent", 2)
lease.add_paragraph("The rent is two baskets of tomatoes a year.")
lease.save("lease.docx")
