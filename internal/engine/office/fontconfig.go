package office

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebitengine/purego"

	"github.com/docmill/docmill/internal/config"
)

// standIns gives the fonts of Chinese, Japanese and Korean Windows and macOS a stand-in of the same style and
// region. Left alone, fontconfig would draw them all in a Japanese sans-serif.
var standIns = []struct{ font, replaces string }{
	{"Noto Serif CJK SC", "SimSun,宋体,NSimSun,新宋体,SimSun-ExtB,FangSong,仿宋,FangSong_GB2312,仿宋_GB2312,KaiTi,楷体,KaiTi_GB2312,楷体_GB2312," +
		"STSong,华文宋体,STZhongsong,华文中宋,STFangsong,华文仿宋,STKaiti,华文楷体,Songti SC,宋体-简,Kaiti SC,LiSu,隶书," +
		"方正小标宋简体,方正小标宋_GBK,方正仿宋简体,方正仿宋_GBK,方正楷体简体,方正楷体_GBK,方正书宋_GBK,Source Han Serif SC,思源宋体"},
	{"Noto Sans CJK SC", "SimHei,黑体,Microsoft YaHei,微软雅黑,Microsoft YaHei UI,Microsoft YaHei Light,微软雅黑 Light,DengXian,等线,DengXian Light,等线 Light," +
		"STHeiti,华文黑体,STXihei,华文细黑,Heiti SC,黑体-简,PingFang SC,苹方-简,Hiragino Sans GB,YouYuan,幼圆," +
		"方正黑体简体,方正黑体_GBK,Source Han Sans SC,Source Han Sans CN,思源黑体"},
	{"Noto Serif CJK TC", "PMingLiU,新細明體,MingLiU,細明體,DFKai-SB,標楷體"},
	{"Noto Sans CJK TC", "Microsoft JhengHei,微軟正黑體,PingFang TC"},
	{"Noto Serif CJK JP", "MS Mincho,ＭＳ 明朝,MS PMincho,ＭＳ Ｐ明朝,Yu Mincho,游明朝"},
	{"Noto Sans CJK JP", "MS Gothic,ＭＳ ゴシック,MS PGothic,ＭＳ Ｐゴシック,Yu Gothic,游ゴシック,Meiryo,メイリオ"},
	{"Noto Serif CJK KR", "Batang,바탕"},
	{"Noto Sans CJK KR", "Malgun Gothic,맑은 고딕,Gulim,굴림,Dotum,돋움"},
}

// sameMetrics maps a font to the free one that was drawn to take its place, and moves no line.
var sameMetrics = map[string]string{
	"arial": "Liberation Sans", "helvetica": "Liberation Sans", "arial narrow": "Liberation Sans Narrow",
	"times new roman": "Liberation Serif", "times": "Liberation Serif",
	"courier new": "Liberation Mono", "courier": "Liberation Mono",
	"calibri": "Carlito", "cambria": "Caladea", "symbol": "OpenSymbol",
}

// configureFonts must run before fontconfig is loaded.
func configureFonts(engines config.Engines) error {
	var conf strings.Builder
	fmt.Fprintf(&conf, `<?xml version="1.0"?><fontconfig><cachedir>%s</cachedir>`, html.EscapeString(filepath.Join(engines.CacheDir, "fontconfig")))
	if engines.FontDir != "" {
		fmt.Fprintf(&conf, `<dir prefix="cwd">%s</dir>`, html.EscapeString(engines.FontDir))
	}
	for _, standIn := range standIns {
		for family := range strings.SplitSeq(standIn.replaces, ",") {
			// A stand-in ranks after the font itself, so a real one that is installed wins.
			fmt.Fprintf(&conf, `<alias binding="same"><family>%s</family><accept><family>%s</family></accept></alias>`, family, standIn.font)
		}
	}
	conf.WriteString(`<include>/etc/fonts/fonts.conf</include></fontconfig>`)
	path := filepath.Join(os.TempDir(), "fonts.conf")
	if err := os.WriteFile(path, []byte(conf.String()), 0o600); err != nil {
		return err
	}
	return os.Setenv("FONTCONFIG_FILE", path)
}

// fontconfig asks the library that LibreOffice itself finds fonts with.
type fontconfig struct {
	create     func() uintptr
	add        func(pattern uintptr, property, value string) bool
	destroy    func(pattern uintptr)
	list       func(config, pattern, properties uintptr) (count *int32)
	destroySet func(*int32)
}

func loadFontconfig() (*fontconfig, error) {
	library, err := purego.Dlopen("libfontconfig.so.1", purego.RTLD_LAZY)
	if err != nil {
		return nil, err
	}
	f := new(fontconfig)
	purego.RegisterLibFunc(&f.create, library, "FcPatternCreate")
	purego.RegisterLibFunc(&f.add, library, "FcPatternAddString")
	purego.RegisterLibFunc(&f.destroy, library, "FcPatternDestroy")
	purego.RegisterLibFunc(&f.list, library, "FcFontList")
	purego.RegisterLibFunc(&f.destroySet, library, "FcFontSetDestroy")
	return f, nil
}

// has reports whether a font goes by that name in any language. Documents also name a single weight by its full name.
func (f *fontconfig) has(name string) bool { return f.any("family", name) || f.any("fullname", name) }

func (f *fontconfig) any(property, value string) bool {
	pattern := f.create()
	defer f.destroy(pattern)
	f.add(pattern, property, value)
	found := f.list(0, pattern, 0) // a font set begins with its size
	defer f.destroySet(found)
	return *found > 0
}

