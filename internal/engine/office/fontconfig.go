package office

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"

	"github.com/docmill/docmill/internal/config"
)

// standIns gives the fonts of Windows and macOS a stand-in of the same style, width and region. Left alone,
// fontconfig would draw all East Asian ones in a Japanese sans-serif, and the others in a far wider font.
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
	{"Liberation Sans", "Calibri,Calibri Light,Aptos,Aptos Display,Segoe UI,Tahoma,Helvetica Neue"},
	{"Liberation Sans Narrow", "Aptos Narrow"},
	{"Liberation Serif", "Cambria,Garamond"},
	{"Liberation Mono", "Consolas,Menlo"},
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
