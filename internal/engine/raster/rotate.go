package raster

import (
	"image"
	"math"
)

// RotateGray turns an image clockwise about its centre, by an angle in radians. The result is large enough to
// hold all of it, with a margin on each side, and is filled around it with one level.
func RotateGray(gray *image.Gray, angle float64, margin int, fill uint8) *image.Gray {
	sin, cos := math.Sincos(angle)
	width, height := gray.Rect.Dx(), gray.Rect.Dy()
	grown := func(side, other int) int {
		extra := (float64(side)*math.Abs(cos) + float64(other)*math.Abs(sin) - float64(side)) / 2
		return side + 2*(int(math.Ceil(extra))+margin)
	}
	out := image.NewGray(image.Rect(0, 0, grown(width, height), grown(height, width)))
	for i := range out.Pix {
		out.Pix[i] = fill
	}
	if angle == 0 {
		for y := range height {
			copy(out.Pix[out.PixOffset(margin, margin+y):], gray.Pix[y*gray.Stride:][:width])
		}
		return out
	}
	const one = 1 << 24
	stepX, stepY := int64(cos*one), int64(-sin*one)
	for row := range out.Rect.Dy() {
		dx, dy := float64(1-out.Rect.Dx())/2, float64(2*row+1-out.Rect.Dy())/2
		x, y := int64((dx*cos+dy*sin+float64(width-1)/2)*one), int64((dy*cos-dx*sin+float64(height-1)/2)*one)
		line := out.Pix[row*out.Stride:][:out.Stride]
		for i := range line {
			if left, top := int(x>>24), int(y>>24); left >= 0 && top >= 0 && left < width-1 && top < height-1 {
				near, across, down := gray.Pix[top*gray.Stride+left:], int32(x>>16&0xff), int32(y>>16&0xff)
				upper := int32(near[0])*(256-across) + int32(near[1])*across
				lower := int32(near[gray.Stride])*(256-across) + int32(near[gray.Stride+1])*across
				line[i] = uint8((upper*(256-down) + lower*down) >> 16)
			}
			x, y = x+stepX, y+stepY
		}
	}
	return out
}
