package pdfwrite

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

const archiveMetadata = "<?xpacket begin=\"\ufeff\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>" + `
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/">
<pdfaid:part>2</pdfaid:part><pdfaid:conformance>B</pdfaid:conformance>
</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>`

// archiveEntries writes what PDF/A-2b asks of a document, and returns the catalogue's entries for it.
func (w *writer) archiveEntries() string {
	metadata := w.stream("/Type/Metadata/Subtype/XML", []byte(archiveMetadata))
	return fmt.Sprintf("/Metadata %s/OutputIntents[<</Type/OutputIntent/S/GTS_PDFA1/OutputConditionIdentifier(sRGB)/DestOutputProfile %s>>]",
		metadata, w.deflated("/N 3", srgbProfile()))
}

// srgbProfile builds an ICC version 2 display profile from the primaries and the curve of sRGB.
func srgbProfile() []byte {
	long := func(value int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(value))) }
	zeros := func(count int) string { return string(make([]byte, count)) }
	xyz := func(x, y, z float64) string {
		fixed := func(value float64) string { return long(int(math.Round(value * 65536))) }
		return fixed(x) + fixed(y) + fixed(z)
	}
	const points = 256
	curve := []byte(long(points))
	for i := range points {
		level := float64(i) / (points - 1)
		linear := level / 12.92
		if level > 0.04045 {
			linear = math.Pow((level+0.055)/1.055, 2.4)
		}
		curve = binary.BigEndian.AppendUint16(curve, uint16(math.Round(linear*65535)))
	}
	white := xyz(0.9642, 1, 0.82491)
	tags := []struct{ name, kind, body string }{
		{"desc", "desc", long(5) + "sRGB\x00" + zeros(78)},
		{"cprt", "text", "No copyright\x00"},
		{"wtpt", "XYZ ", white},
		{"rXYZ", "XYZ ", xyz(0.43607, 0.22249, 0.01392)},
		{"gXYZ", "XYZ ", xyz(0.38515, 0.71687, 0.09708)},
		{"bXYZ", "XYZ ", xyz(0.14307, 0.06061, 0.7141)},
		{"rTRC", "curv", string(curve)}, {"gTRC", "curv", string(curve)}, {"bTRC", "curv", string(curve)},
	}
	start := 128 + 4 + 12*len(tags)
	table, data := long(len(tags)), ""
	for _, tag := range tags {
		table += tag.name + long(start+len(data)) + long(8+len(tag.body))
		data += tag.kind + zeros(4) + tag.body + zeros(-len(tag.body)&3)
	}
	created := "\x07\xea\x00\x01\x00\x01" + zeros(6)
	header := long(start+len(data)) + zeros(4) + "\x02\x10\x00\x00mntrRGB XYZ " + created + "acsp" + zeros(28) + white + zeros(48)
	return slices.Concat([]byte(header), []byte(table), []byte(data))
}
