//! Adds milliseconds to a date. One without a zone counts as UTC, so a story's clock is the same
//! on every device.

const DAY: i64 = 86_400_000;

/// In the form of JavaScript's `toISOString`. `None` unless `text` is a date, year first.
pub(super) fn add(text: &str, milliseconds: f64) -> Option<String> {
    let time = parse(text.trim())?.checked_add(milliseconds as i64)?;
    let (days, rest) = (time.div_euclid(DAY), time.rem_euclid(DAY));
    (0..days_before(10_000, 1)).contains(&days).then_some(())?;
    let year = (days / 366..=days / 365).rfind(|&it| days_before(it, 1) <= days)?;
    let month = (1..=12).rfind(|&it| days_before(year, it) <= days)?;
    let day = days - days_before(year, month) + 1;
    let (hour, minute, second) = (rest / 3_600_000, rest / 60_000 % 60, rest / 1000 % 60);
    Some(format!(
        "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{:03}Z",
        rest % 1000
    ))
}

/// Since the start of year 0.
fn days_before(year: i64, month: i64) -> i64 {
    const BEFORE_MONTH: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let years_with_february = year + i64::from(month > 2);
    let multiples = |of| (years_with_february + of - 1) / of;
    365 * year + multiples(4) - multiples(100) + multiples(400) + BEFORE_MONTH[month as usize - 1]
}

/// Milliseconds since the start of year 0.
fn parse(text: &str) -> Option<i64> {
    let field = |text: &str, least, most| {
        text.parse::<i64>()
            .ok()
            .filter(|it| (least..=most).contains(it))
    };
    let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, "0:0"));
    let mut parts = date.splitn(3, ['-', '/', '.']);
    let year = field(parts.next().filter(|it| it.len() >= 3)?, 0, 9999)?;
    let days = days_before(year, field(parts.next()?, 1, 12)?) + field(parts.next()?, 1, 31)? - 1;

    let (clock, zone) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    let mut parts = clock.trim().splitn(3, ':');
    let minutes = field(parts.next()?, 0, 24)? * 60 + field(parts.next()?, 0, 59)?;
    let seconds = parts
        .next()
        .unwrap_or("0")
        .parse::<f64>()
        .ok()
        .filter(|it| (0.0..60.0).contains(it))?;
    let offset = match zone {
        "" | "Z" => 0,
        _ => field(&zone.replace(':', ""), -2359, 2359).map(|it| it / 100 * 60 + it % 100)?,
    };
    Some(days * DAY + (minutes - offset) * 60_000 + f64::round(seconds * 1000.0) as i64)
}
