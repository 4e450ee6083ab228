package ooxml

import (
	"maps"
	"slices"
	"strings"

	"github.com/docmill/docmill/internal/document"
	"github.com/docmill/docmill/internal/extract/flow"
	"github.com/docmill/docmill/internal/extract/xmlscan"
)

type series struct {
	name string
	// categories and values are keyed by the index of the point.
	categories, values map[int]string
}

// chart writes a chart's titles, and the data that it keeps of its series.
func (p *Part) chart(s *xmlscan.Scanner, out flow.Sink) {
	var all []series
	for name := range s.Descendants() {
		switch name {
		case "title":
			out.Paragraph(document.Text(p.chartText(s)))
		case "ser", "data":
			all = append(all, p.readSeries(s))
		case "series":
			// The charts of Office 2016 list their data first, and name it here.
			named := p.readSeries(s)
			if i := slices.IndexFunc(all, func(one series) bool { return one.name == "" }); i >= 0 {
				all[i].name = named.name
			}
			s.Hold(len(all))
		case "extLst", "Fallback":
			s.Skip()
		}
	}
	for len(all) > 0 {
		shared := 1
		for shared < len(all) && (len(all[shared].categories) == 0 || maps.Equal(all[0].categories, all[shared].categories)) {
			shared++
		}
		writeSeries(s, all[:shared], out)
		all = all[shared:]
	}
}

// writeSeries writes series that share their categories as a table.
func writeSeries(s *xmlscan.Scanner, all []series, out flow.Sink) {
	header, indexes := []document.Line{nil}, slices.Collect(maps.Keys(all[0].categories))
	for _, one := range all {
		header = append(header, document.Text(one.name))
		indexes = slices.AppendSeq(indexes, maps.Keys(one.values))
	}
	slices.Sort(indexes)
	indexes = slices.Compact(indexes)
	if !s.Hold(len(indexes) * len(all) * flow.CellCost) {
		return
	}
	out.EndTable()
	out.Row(header)
	for _, index := range indexes {
		row := []document.Line{document.Text(all[0].categories[index])}
		for _, one := range all {
			row = append(row, document.Text(one.values[index]))
		}
		out.Row(row)
	}
	out.EndTable()
}

func (p *Part) readSeries(s *xmlscan.Scanner) (one series) {
	for name := range s.Children() {
		switch name {
		case "tx":
			one.name = p.chartText(s)
		case "cat", "xVal", "strDim":
			one.categories = readPoints(s)
		case "val", "yVal", "numDim":
			one.values = readPoints(s)
		}
	}
	return one
}

func (p *Part) chartText(s *xmlscan.Scanner) string {
	var text flow.Cell
	for name := range s.Descendants() {
		switch name {
		case "rich":
			p.TextBody(s, Markers{}, &text)
		case "v":
			text.Paragraph(document.Text(string(s.Text())))
		}
	}
	return flow.Plain(text.Take())
}

// readPoints reads cached cells. Categories of several levels are joined, the outer one first.
func readPoints(s *xmlscan.Scanner) map[int]string {
	points := map[int]string{}
	for name := range s.Descendants() {
		switch name {
		case "pt":
			index := s.Int("idx", len(points))
			text := strings.TrimSpace(string(s.Text()))
			points[index] = strings.TrimSpace(text + " " + points[index])
			s.Hold(len(points[index]) + flow.CellCost)
		case "extLst":
			s.Skip()
		}
	}
	return points
}
