//! Runs a ruler's Lua script over its realm's [`YearAccounts`], with no access to files, network or clock.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use gilded_void_core::history::deep_mind::YearAccounts;
use gilded_void_text::{clip, one_line};
use mlua::chunk::ChunkMode;
use mlua::{HookTriggers, Lua, LuaOptions, StdLib, Table, Value, Variadic, VmState};

const MAX_SCRIPT_CHARS: usize = 2_000;
const MAX_STEPS: u32 = 100_000;
const STEPS_BETWEEN_CHECKS: u32 = 100;
/// One step can compare two long strings, so steps alone do not bound the time.
const MAX_SECONDS: u64 = 2;
const MAX_MEMORY_BYTES: usize = 1 << 20;
const MAX_RESULT_CHARS: usize = 400;

/// Returns what the script printed and returned, or why it was refused.
pub fn run(script: &str, ledger: &[YearAccounts]) -> Result<String, String> {
    if script.chars().count() > MAX_SCRIPT_CHARS {
        return Err(format!("the script is longer than {MAX_SCRIPT_CHARS} characters"));
    }
    match evaluate(script, ledger) {
        Ok(result) if result.is_empty() => Err("the script returned nothing".into()),
        Ok(result) => Ok(result),
        Err(error) => Err(describe_error(&error)),
    }
}

fn describe_error(error: &mlua::Error) -> String {
    match error {
        mlua::Error::CallbackError { cause, .. } => describe_error(cause),
        mlua::Error::MemoryError(_) => "the script used more than 1 MiB of memory".into(),
        mlua::Error::ExternalError(limit) => limit.to_string(),
        other => format!(
            "the script failed ({})",
            clip(&one_line(other.to_string().lines().next().unwrap_or_default()), 160)
        ),
    }
}

fn evaluate(script: &str, ledger: &[YearAccounts]) -> mlua::Result<String> {
    let lua = Lua::new_with(StdLib::MATH | StdLib::STRING | StdLib::TABLE, LuaOptions::default())?;
    let sandbox: Table = lua.load(include_str!("sandbox.lua")).set_name("=sandbox").eval()?;
    let year = |&YearAccounts { year, population, food, stability, soil, hunger }: &YearAccounts| {
        let row = lua.create_table_from([
            ("food", food),
            ("stability", stability),
            ("soil", soil),
            ("hunger", hunger),
        ])?;
        row.set("year", year)?;
        row.set("population", population)?;
        Ok(row)
    };
    sandbox.set("ledger", ledger.iter().map(year).collect::<mlua::Result<Vec<Table>>>()?)?;
    let output = Rc::new(RefCell::new(String::new()));
    let printed = output.clone();
    sandbox.set(
        "print",
        lua.create_function(move |_, values: Variadic<Value>| append(&mut printed.borrow_mut(), &values))?,
    )?;

    lua.set_memory_limit(MAX_MEMORY_BYTES)?;
    let (started, steps) = (Instant::now(), Cell::new(0));
    lua.set_hook(HookTriggers::new().every_nth_instruction(STEPS_BETWEEN_CHECKS), move |_, _| {
        steps.set(steps.get() + STEPS_BETWEEN_CHECKS);
        if steps.get() < MAX_STEPS && started.elapsed() < Duration::from_secs(MAX_SECONDS) {
            return Ok(VmState::Continue);
        }
        // One reason for both, so that the log does not depend on which came first.
        Err(mlua::Error::external(format!(
            "the script ran for more than {MAX_STEPS} steps or {MAX_SECONDS} seconds"
        )))
    })?;
    let chunk = lua.load(script).set_name("=line").set_mode(ChunkMode::Text).set_environment(sandbox);
    let returned: Variadic<Value> = chunk.eval()?;
    append(&mut output.borrow_mut(), &returned)?;
    Ok(clip(&one_line(&output.take()), MAX_RESULT_CHARS))
}

fn append(output: &mut String, values: &[Value]) -> mlua::Result<()> {
    for value in values {
        if output.len() > 4 * MAX_RESULT_CHARS {
            break;
        }
        output.extend([format_value(value, true)?.as_str(), " "]);
    }
    Ok(())
}

/// A table is shown one level deep and sorted by key, because Lua's own order varies.
fn format_value(value: &Value, is_outermost: bool) -> mlua::Result<String> {
    Ok(match value {
        Value::Table(table) if is_outermost => {
            let entry = |(key, value): (Value, Value)| {
                Ok(format!("{} = {}", format_value(&key, false)?, format_value(&value, false)?))
            };
            let mut entries = table
                .pairs()
                .take(MAX_RESULT_CHARS)
                .map(|pair| entry(pair?))
                .collect::<mlua::Result<Vec<_>>>()?;
            entries.sort();
            entries.join(", ")
        }
        Value::String(text) => clip(&text.to_string_lossy(), MAX_RESULT_CHARS),
        Value::Integer(_) | Value::Number(_) | Value::Boolean(_) => value.to_string()?,
        _ => String::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEDGER: [YearAccounts; 2] = [
        YearAccounts { year: 1, population: 100, food: 40.0, stability: 0.5, soil: 1.0, hunger: 0.0 },
        YearAccounts { year: 2, population: 120, food: 60.0, stability: 0.5, soil: 1.0, hunger: 0.0 },
    ];

    #[test]
    fn a_script_reads_the_ledger() {
        assert_eq!(run("ledger[2].food - ledger[1].food", &LEDGER).unwrap(), "20");
        assert_eq!(
            run("print('people') return { now = ledger[#ledger].population, at = 2 }", &LEDGER).unwrap(),
            "people at = 2, now = 120"
        );
    }

    #[test]
    fn a_script_gives_the_same_result_every_time() {
        let keys = "local all = {} for key in pairs(ledger[1]) do table.insert(all, key) end return table.concat(all, ' ')";
        assert_eq!(run(keys, &LEDGER).unwrap(), "food hunger population soil stability year");
        assert_eq!(
            run("tostring(ledger), string.format('%s %.1f', print, 2)", &LEDGER).unwrap(),
            "table function 2.0"
        );
        assert_eq!(run("string.format('%s %s', ledger.grain, ledger)", &LEDGER).unwrap(), "nil table");
    }

    #[test]
    fn a_script_is_stopped_at_its_caps_and_reaches_nothing_outside() {
        for (script, reason) in [
            ("while true do end", "more than 100000 steps"),
            ("local function f() return f() end f()", "more than 100000 steps"),
            ("while true do print('more') end", "more than 100000 steps"),
            (r"local s = '\0' for i = 1, 18 do s = s .. s end while s <= s do end", "2 seconds"),
            ("local s = 'x' while true do s = s .. s end", "1 MiB"),
            ("local function f() return 1 + f() end f()", "1 MiB"),
            ("return io.open('notes.txt', 'w')", "'io'"),
            ("return os.time()", "'os'"),
            ("return require('socket')", "'require'"),
            ("return load('return 1')()", "'load'"),
            ("while true do pcall(function() while true do end end) end", "'pcall'"),
            ("return ('a'):rep(1e9)", "'rep'"),
            ("return ('%p'):format('a')", "not allowed"),
            ("return math.random()", "'random'"),
            ("\u{1b}Lua", "binary chunk"),
            ("local quiet = 1", "returned nothing"),
            (&"x = 1 ".repeat(400), "longer than"),
        ] {
            let refusal = run(script, &LEDGER).unwrap_err();
            assert!(refusal.contains(reason), "{script}: {refusal}");
        }
    }
}
