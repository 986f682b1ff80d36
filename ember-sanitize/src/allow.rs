//! The lists of what survives. Common names come first, since a list is read in order.

use std::borrow::Cow;

/// Starts the name of every stand-in, and every id.
pub(crate) const PREFIX: &str = "inert-";

/// Matches the stand-in for `<html>`, with the specificity of `:root`.
pub(crate) const ROOT_SELECTOR: &str = "[inert-root]";

/// The name of the stand-in for an element, given in lower case.
pub(crate) fn stand_in(name: &str) -> Cow<'_, str> {
    if name
        .bytes()
        .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
    {
        prefixed(name)
    } else {
        Cow::Borrowed("inert-unknown")
    }
}

/// An id as it appears in the page.
pub(crate) fn prefixed(id: &str) -> Cow<'_, str> {
    if id.starts_with(PREFIX) {
        Cow::Borrowed(id)
    } else {
        Cow::Owned([PREFIX, id].concat())
    }
}

/// A `data-*` attribute, or an ARIA attribute that names no other element.
pub(crate) fn annotation(name: &str) -> bool {
    match name.split_at_checked(5) {
        Some(("data-", rest)) => rest
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || matches!(b, b'-' | b'_' | 0x80..)),
        Some(("aria-", rest)) => matches!(
            rest,
            "label"
                | "hidden"
                | "level"
                | "current"
                | "selected"
                | "expanded"
                | "valuenow"
                | "valuemin"
                | "valuemax"
                | "valuetext"
        ),
        _ => false,
    }
}

/// HTML elements that are written as themselves.
#[rustfmt::skip]
pub(crate) fn html_element(name: &str) -> bool {
    matches!(
        name,
        "div" | "span" | "p" | "b" | "i" | "br" | "li" | "td" | "tr" | "img" | "strong" | "em"
        | "ul" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "details" | "summary" | "table"
        | "tbody" | "thead" | "tfoot" | "th" | "caption" | "col" | "colgroup" | "hr" | "small"
        | "section" | "header" | "footer" | "abbr" | "acronym" | "address" | "article" | "aside"
        | "bdi" | "bdo" | "big" | "blockquote" | "center" | "cite" | "code" | "dd" | "del" | "dfn"
        | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "font" | "hgroup" | "ins" | "kbd"
        | "legend" | "main" | "mark" | "marquee" | "menu" | "meter" | "nav" | "ol" | "picture"
        | "pre" | "progress" | "q" | "rp" | "rt" | "ruby" | "s" | "samp" | "strike" | "sub"
        | "sup" | "time" | "tt" | "u" | "var" | "wbr"
    )
}

/// HTML elements that go with all they hold. Any other gets a stand-in.
#[rustfmt::skip]
pub(crate) fn is_dropped(name: &str) -> bool {
    matches!(
        name,
        "script" | "title" | "meta" | "link" | "base" | "basefont" | "bgsound" | "template"
        | "iframe" | "frame" | "frameset" | "noframes" | "embed" | "noembed" | "param" | "source"
        | "track" | "audio" | "area" | "datalist" | "keygen"
    )
}

/// SVG elements. Any other is dropped.
#[rustfmt::skip]
pub(crate) fn svg_element(name: &str) -> bool {
    matches!(
        name,
        "svg" | "path" | "g" | "circle" | "rect" | "line" | "stop" | "text" | "tspan" | "defs"
        | "use" | "ellipse" | "polygon" | "polyline" | "linearGradient" | "radialGradient"
        | "pattern" | "clipPath" | "mask" | "marker" | "symbol" | "image" | "textPath" | "title"
        | "desc" | "switch" | "foreignObject" | "animate" | "animateMotion" | "animateTransform"
        | "mpath" | "set" | "filter" | "feBlend" | "feColorMatrix" | "feComponentTransfer"
        | "feComposite" | "feConvolveMatrix" | "feDiffuseLighting" | "feDisplacementMap"
        | "feDistantLight" | "feDropShadow" | "feFlood" | "feFuncA" | "feFuncB" | "feFuncG"
        | "feFuncR" | "feGaussianBlur" | "feImage" | "feMerge" | "feMergeNode" | "feMorphology"
        | "feOffset" | "fePointLight" | "feSpecularLighting" | "feSpotLight" | "feTile"
        | "feTurbulence"
    )
}

/// SVG elements whose `href` names another element.
#[rustfmt::skip]
pub(crate) fn svg_refers(name: &str) -> bool {
    matches!(
        name,
        "use" | "textPath" | "mpath" | "linearGradient" | "radialGradient" | "pattern" | "filter"
        | "feImage" | "animate" | "animateMotion" | "animateTransform" | "set"
    )
}

/// MathML elements. Any other is dropped.
#[rustfmt::skip]
pub(crate) fn math_element(name: &str) -> bool {
    matches!(
        name,
        "math" | "mi" | "mn" | "mo" | "ms" | "mtext" | "mrow" | "mfrac" | "msqrt" | "mroot"
        | "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover" | "mmultiscripts"
        | "mprescripts" | "mtable" | "mtr" | "mtd" | "mspace" | "mpadded" | "mphantom" | "mstyle"
        | "merror" | "semantics"
    )
}

/// HTML and MathML attributes whose value can be anything. On a stand-in, `type` and `checked`
/// do nothing but let selectors match.
#[rustfmt::skip]
pub(crate) fn html_attribute(name: &str) -> bool {
    matches!(
        name,
        "class" | "title" | "alt" | "width" | "height" | "open" | "colspan" | "rowspan" | "lang"
        | "dir" | "hidden" | "role" | "align" | "valign" | "bgcolor" | "border" | "bordercolor"
        | "cellpadding" | "cellspacing" | "color" | "face" | "size" | "span" | "scope" | "start"
        | "reversed" | "type" | "value" | "min" | "max" | "low" | "high" | "optimum" | "datetime"
        | "loading" | "nowrap" | "noshade" | "hspace" | "vspace" | "clear" | "translate"
        | "checked" | "disabled" | "behavior" | "direction" | "scrollamount" | "scrolldelay"
        | "loop" | "display" | "displaystyle" | "mathvariant" | "stretchy" | "fence" | "accent"
        | "linethickness"
    )
}

/// SVG attributes whose value can be anything, and which may be animated.
#[rustfmt::skip]
pub(crate) fn svg_attribute(name: &str) -> bool {
    matches!(
        name,
        "d" | "x" | "y" | "cx" | "cy" | "r" | "rx" | "ry" | "x1" | "y1" | "x2" | "y2" | "width"
        | "height" | "viewBox" | "points" | "transform" | "offset" | "opacity" | "stroke-width"
        | "stop-color" | "stop-opacity" | "fill-opacity" | "fill-rule" | "stroke-opacity"
        | "stroke-linecap" | "stroke-linejoin" | "stroke-dasharray" | "stroke-dashoffset"
        | "stroke-miterlimit" | "font-size" | "font-family" | "font-weight" | "font-style"
        | "font-variant" | "text-anchor" | "dominant-baseline" | "alignment-baseline"
        | "baseline-shift" | "letter-spacing" | "word-spacing" | "text-decoration"
        | "writing-mode" | "direction" | "dx" | "dy" | "rotate" | "textLength" | "lengthAdjust"
        | "startOffset" | "side" | "color" | "display" | "visibility" | "overflow" | "clip-rule"
        | "paint-order" | "vector-effect" | "shape-rendering" | "text-rendering"
        | "image-rendering" | "transform-origin" | "pathLength" | "preserveAspectRatio" | "fx"
        | "fy" | "fr" | "gradientUnits" | "gradientTransform" | "spreadMethod" | "patternUnits"
        | "patternContentUnits" | "patternTransform" | "clipPathUnits" | "maskUnits"
        | "maskContentUnits" | "markerUnits" | "markerWidth" | "markerHeight" | "refX" | "refY"
        | "orient" | "filterUnits" | "primitiveUnits" | "in" | "in2" | "result" | "mode" | "type"
        | "operator" | "stdDeviation" | "flood-color" | "flood-opacity" | "lighting-color"
        | "color-interpolation-filters" | "k1" | "k2" | "k3" | "k4" | "baseFrequency"
        | "numOctaves" | "seed" | "stitchTiles" | "scale" | "xChannelSelector"
        | "yChannelSelector" | "radius" | "tableValues" | "slope" | "intercept" | "amplitude"
        | "exponent" | "order" | "kernelMatrix" | "divisor" | "bias" | "targetX" | "targetY"
        | "edgeMode" | "preserveAlpha" | "surfaceScale" | "diffuseConstant" | "specularConstant"
        | "specularExponent" | "azimuth" | "elevation" | "z" | "pointsAtX" | "pointsAtY"
        | "pointsAtZ" | "limitingConeAngle"
    )
}

/// SVG attributes whose value can be anything, but which may not be animated.
#[rustfmt::skip]
pub(crate) fn svg_fixed_attribute(name: &str) -> bool {
    matches!(
        name,
        "class" | "role" | "lang" | "dur" | "repeatCount" | "repeatDur" | "restart" | "calcMode"
        | "keyTimes" | "keySplines" | "keyPoints" | "additive" | "accumulate" | "path"
    )
}

/// CSS properties, and SVG attributes, in which `url(#id)` names an element and fetches nothing.
#[rustfmt::skip]
pub(crate) fn takes_reference(name: &str) -> bool {
    matches!(
        name,
        "fill" | "stroke" | "filter" | "clip-path" | "mask" | "mask-image" | "marker"
        | "marker-start" | "marker-mid" | "marker-end" | "backdrop-filter" | "offset-path"
        | "-webkit-filter" | "-webkit-clip-path" | "-webkit-backdrop-filter"
    )
}

/// CSS properties that run code, make a control or act on the page around the block.
#[rustfmt::skip]
pub(crate) fn is_refused_property(name: &str) -> bool {
    matches!(
        name,
        "behavior" | "-ms-behavior" | "-moz-binding" | "-webkit-user-modify"
        | "-moz-user-modify" | "app-region" | "-webkit-app-region" | "view-transition-name"
        | "scroll-initial-target"
    )
}

/// CSS functions that cannot turn a string into a request.
#[rustfmt::skip]
pub(crate) fn css_function(name: &str) -> bool {
    matches!(
        name,
        "var" | "rgba" | "rgb" | "calc" | "linear-gradient" | "radial-gradient" | "translatey"
        | "translatex" | "translate" | "scale" | "rotate" | "blur" | "repeat" | "minmax" | "hsl"
        | "hsla" | "hwb" | "lab" | "lch" | "oklab" | "oklch" | "color" | "color-mix"
        | "light-dark" | "contrast-color" | "min" | "max" | "clamp" | "round" | "mod" | "rem"
        | "abs" | "sign" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "pow"
        | "sqrt" | "hypot" | "log" | "exp" | "calc-size" | "sibling-index" | "sibling-count"
        | "conic-gradient" | "repeating-linear-gradient" | "repeating-radial-gradient"
        | "repeating-conic-gradient" | "-webkit-linear-gradient" | "-webkit-radial-gradient"
        | "translatez" | "translate3d" | "scalex" | "scaley" | "scalez" | "scale3d" | "rotatex"
        | "rotatey" | "rotatez" | "rotate3d" | "skew" | "skewx" | "skewy" | "matrix" | "matrix3d"
        | "perspective" | "brightness" | "contrast" | "drop-shadow" | "grayscale" | "hue-rotate"
        | "invert" | "opacity" | "saturate" | "sepia" | "cubic-bezier" | "steps" | "linear"
        | "scroll" | "view" | "circle" | "ellipse" | "inset" | "polygon" | "path" | "rect"
        | "xywh" | "shape" | "ray" | "superellipse" | "fit-content" | "counter" | "counters"
        | "env" | "anchor" | "anchor-size"
    )
}
