//! `casejudge doctor`

use std::fmt::Write;

use anyhow::Result;

use super::exit::{Exit, print};
use crate::exec::sandbox::{self, Level, Protection, System};
use crate::files::{show_path, visible};
use crate::model::Limits;
use crate::program::{Language, Languages, Toolchains};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  casejudge doctor")]
pub(super) struct Args {}

pub(super) fn execute(_: Args) -> Result<Exit> {
    let protection = sandbox::protection()?;
    let mut text = describe_protection(protection);
    text += &describe_shortages(protection.level);
    text += "\nLanguages\n";
    let languages = Languages::new(&crate::commands::setup::user_settings()?.language)?;
    let toolchains = Toolchains::default();
    for language in &languages.all {
        let extensions =
            language.extensions.iter().take(2).map(|extension| format!(".{extension}"));
        let (name, tools) = (&language.name, describe_tools(language, &toolchains));
        let line = format!("  {name:<11} {:<9} {tools}", Vec::from_iter(extensions).join(" "));
        writeln!(text, "{}", visible(&line))?;
    }
    print(&text)
}

fn describe_protection(Protection { level, obstacles }: &Protection) -> String {
    let mut text = format!("Sandbox level: {}\n", level.name());
    text += &match level.gives_up() {
        None => "  Namespaces, Landlock and seccomp all work.\n".to_owned(),
        Some(lack) => format!("  At this level {lack}.\n"),
    };
    let system = System::find();
    if !obstacles.is_empty() {
        text += &format!("  This is {}.\n", visible(&system.to_string()));
    }
    for obstacle in obstacles {
        text += &format!("  In the way: {}\n", visible(&obstacle.text));
        let advice = obstacle.lack.and_then(|lack| lack.advice(&system));
        text.extend(advice.map(|advice| format!("    To mend it, {advice}.\n")));
    }
    if !level.is_sandbox() {
        text += "  Judge only code that you trust here; `grade` needs --no-sandbox.\n";
    }
    text
}

fn describe_shortages(level: Level) -> String {
    let shortages = sandbox::shortages(&Limits::DEFAULT, level);
    if shortages.is_empty() {
        return "\nInherited limits: none is tighter than the default limits.\n".to_owned();
    }
    let lines = shortages.iter().map(|shortage| format!("  {}\n", visible(&shortage.to_string())));
    format!("\nInherited limits, under which a failure may be JE\n{}", String::from_iter(lines))
}

fn describe_tools(language: &Language, toolchains: &Toolchains) -> String {
    let find = |name| toolchains.find(name).map(|tool| show_path(&tool.path)).ok_or(name);
    match language.tools().into_iter().map(find).collect::<Result<Vec<_>, _>>() {
        Ok(paths) => paths.join(", "),
        Err(name) => format!("no {name}: install {}", language.install),
    }
}
