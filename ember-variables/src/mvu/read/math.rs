//! The arithmetic that models write in place of a number, such as `min(100, 95 + 10)`.

use std::f64::consts::{E, PI};

use crate::mvu::{js, limits};

/// `None` if `text` is not arithmetic. A date such as `1203-04-05` is not.
pub(super) fn evaluate(text: &str) -> Option<f64> {
    let mut reader = Reader {
        rest: text,
        depth: 0,
    };
    let result = reader.sum().filter(|_| !is_date(text.trim()))?;
    reader.rest.trim().is_empty().then_some(result)
}

fn is_date(text: &str) -> bool {
    ['-', '/'].into_iter().any(|separator| {
        let parts: Vec<_> = text.splitn(3, separator).collect();
        let is_within =
            |text: &str, most| text.parse::<u16>().is_ok_and(|it| (1..=most).contains(&it));
        matches!(parts[..], [year, month, day]
            if (year.len() == 4 || month.starts_with('0') || day.starts_with('0'))
                && is_within(year, 9999) && is_within(month, 12) && is_within(day, 31))
    })
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl Reader<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut sum = self.product()?.0;
        loop {
            let sign = match () {
                () if self.take("+") => 1.0,
                () if self.take("-") => -1.0,
                () => return Some(sum),
            };
            // As on a calculator, `80 + 10%` is 88.
            let (term, is_percentage) = self.product()?;
            sum += sign * term * if is_percentage { sum } else { 1.0 };
        }
    }

    /// Also says whether it was a lone percentage.
    fn product(&mut self) -> Option<(f64, bool)> {
        let (mut product, mut is_lone, mut is_percentage) = (self.signed()?, true, false);
        loop {
            is_percentage &= is_lone;
            if self.take("*") {
                product *= self.signed()?;
            } else if self.take("/") {
                product /= self.signed()?;
            } else if !self.take("%") {
                return Some((product, is_percentage));
            } else if self
                .rest
                .trim_start()
                .starts_with(|it: char| it.is_alphanumeric() || it == '(')
            {
                product = modulo(product, self.signed()?);
            } else {
                (product, is_percentage) = (product / 100.0, true);
                continue;
            }
            is_lone = false;
        }
    }

    fn signed(&mut self) -> Option<f64> {
        self.depth = Some(self.depth + 1).filter(|it| *it <= limits::DEPTH)?;
        let value = if self.take("-") {
            -self.signed()?
        } else if self.take("+") {
            self.signed()?
        } else {
            let base = self.operand()?;
            if self.take("^") || self.take("**") {
                base.powf(self.signed()?)
            } else {
                base
            }
        };
        self.depth -= 1;
        Some(value)
    }

    fn operand(&mut self) -> Option<f64> {
        if self.take("(") {
            return self.sum().filter(|_| self.take(")"));
        }
        let _ = self.take("Math.") || self.take("math.");
        let is_number = self
            .rest
            .starts_with(|it: char| it.is_ascii_digit() || it == '.');
        let mut previous = b' ';
        let length = self.rest.bytes().take_while(|&it| {
            let is_exponent_sign =
                is_number && matches!((previous, it), (b'e' | b'E', b'+' | b'-'));
            previous = it;
            it.is_ascii_alphanumeric() || it == b'.' || is_exponent_sign
        });
        let word;
        (word, self.rest) = self.rest.split_at(length.count());
        match word {
            _ if is_number => js::parse_number(word),
            "pi" | "PI" => Some(PI),
            // Alone, these are a grade or a rank.
            "e" | "E" if self.depth > 1 || !self.rest.trim().is_empty() => Some(E),
            _ if self.take("(") => {
                let mut args = vec![self.sum()?];
                while self.take(",") {
                    args.push(self.sum()?);
                }
                call(word, &args).filter(|_| self.take(")"))
            }
            _ => None,
        }
    }
}

fn modulo(a: f64, b: f64) -> f64 {
    if b == 0.0 { a } else { a - b * (a / b).floor() }
}

fn call(name: &str, args: &[f64]) -> Option<f64> {
    Some(match (name, args) {
        ("min", _) => args.iter().copied().reduce(f64::min)?,
        ("max", _) => args.iter().copied().reduce(f64::max)?,
        ("sum", _) => args.iter().sum(),
        ("mean", _) => args.iter().sum::<f64>() / args.len() as f64,
        ("abs", [x]) => x.abs(),
        ("sign", [x]) => f64::from(i8::from(*x > 0.0) - i8::from(*x < 0.0)),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("trunc" | "fix", [x]) => x.trunc(),
        ("round", [x]) => x.round(),
        // In decimal, so that 1.005 rounds up.
        ("round", [x, digits]) => {
            format!("{x}e{digits}").parse::<f64>().ok()?.round() / 10_f64.powf(*digits)
        }
        ("sqrt", [x]) => x.sqrt(),
        ("cbrt", [x]) => x.signum() * x.abs().powf(1.0 / 3.0),
        ("pow", [x, y]) => x.powf(*y),
        ("mod", [x, y]) => modulo(*x, *y),
        ("exp", [x]) => E.powf(*x),
        ("log", [x]) => x.ln(),
        ("log", [x, base]) => x.ln() / base.ln(),
        ("log2", _) => call("log", &[*args.first()?, 2.0])?,
        ("log10", _) => call("log", &[*args.first()?, 10.0])?,
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.sin() / x.cos(),
        _ => return None,
    })
}
