//! Runs a probe's process, and gathers what it reported before it ended, however that was.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::probe::Message;
use crate::record::{End, Trial};

pub fn supervise(command: &mut Command, limit: Duration) -> std::io::Result<Trial> {
    let deadline = Instant::now() + limit;
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    let stdout = BufReader::new(child.stdout.take().expect("piped"));
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });

    let mut trial = Trial::default();
    let mut reported_end = None;
    let silence = loop {
        match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => match serde_json::from_str(&line) {
                Ok(Message::Call(function, true)) => {
                    trial.refused.remove(&function);
                    trial.calls.insert(function);
                }
                Ok(Message::Call(function, false)) => {
                    if trial.calls.insert(function.clone()) {
                        trial.refused.insert(function);
                    }
                }
                Ok(Message::Step(step)) => trial.steps.push(step),
                Ok(Message::End(end)) => reported_end = Some(end),
                Err(_) => eprintln!("{line}"),
            },
            Err(silence) => break silence,
        }
    };
    if silence == RecvTimeoutError::Timeout {
        child.kill()?;
    }
    let status = child.wait()?;
    trial.end = match reported_end {
        _ if silence == RecvTimeoutError::Timeout => End::TimedOut,
        Some(end) if status.success() => end,
        _ => End::Crashed(status.to_string()),
    };
    Ok(trial)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// A probe that reports one step that holds, and then does `then`.
    fn probe(then: &str, limit: u64) -> Trial {
        let script =
            format!(r#"echo '{{"Step":{{"check":"c","expected":"1","observed":"1"}}}}'; {then}"#);
        supervise(Command::new("sh").args(["-c", &script]), Duration::from_secs(limit)).unwrap()
    }

    #[test]
    fn only_a_probe_that_finishes_holds() {
        assert!(probe(r#"echo '{"End":"finished"}'"#, 60).held());
        assert_eq!(probe(r#"echo '{"End":{"skipped":"why"}}'"#, 60).verdict(), "skipped: why");
        assert!(probe("exit 0", 60).verdict().starts_with("CRASHED"));
    }

    #[test]
    fn a_crash_or_a_hang_is_a_result_that_keeps_its_steps() {
        let (crashed, hung) = (probe("kill -KILL $$", 60), probe("exec sleep 60", 1));
        assert!(crashed.verdict().contains("SIGKILL"));
        assert_eq!((hung.end, hung.steps.len(), crashed.steps.len()), (End::TimedOut, 1, 1));
    }
}
