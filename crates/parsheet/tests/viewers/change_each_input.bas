' Changes each yellow cell of a workbook in turn, and writes a line on whether any result moved.
Function Results(book)
  Dim sum As Double, title, rows, row, cell
  For Each title In Array("Returns", "Wins", "Counts")
    If book.Sheets.hasByName(title) Then
      rows = Used(book.Sheets.getByName(title)).getDataArray()
      For Each row In rows
        For Each cell In row
          If VarType(cell) = 5 Then sum = sum + Log(1 + Abs(cell)) * (1 + Sin(cell) / 3)
        Next
      Next
    End If
  Next
  Results = sum
End Function

Function Used(sheet)
  Dim corner
  corner = sheet.createCursor()
  corner.gotoEndOfUsedArea(False)
  corner.gotoStartOfUsedArea(True)
  Used = corner
End Function

Sub Main(path As String)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  Dim book, title, sheet, area, cell, row, column, before, kept, report
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  book = StarDesktop.loadComponentFromURL(ConvertToURL(path), "_blank", 0, hidden())
  before = Results(book)
  report = FreeFile()
  Open path + ".txt" For Output As report
  For Each title In Array("Inputs", "Strips")
    If book.Sheets.hasByName(title) Then
      sheet = book.Sheets.getByName(title)
      area = Used(sheet).RangeAddress
      For row = 0 To area.EndRow
        For column = 0 To area.EndColumn
          cell = sheet.getCellByPosition(column, row)
          If cell.CellBackColor = RGB(255, 248, 220) Then
            kept = cell.Formula
            If cell.Type = 2 Then cell.String = "none" Else cell.Value = IIf(cell.Value > 0 And cell.Value < 1, cell.Value * 0.9, cell.Value + 1)
            Print #report, IIf(Results(book) = before, "idle ", "moves ") + cell.AbsoluteName
            cell.Formula = kept
          End If
        Next
      Next
    End If
  Next
  Close #report
  book.close(True)
End Sub
