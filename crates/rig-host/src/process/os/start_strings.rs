//! Reads what macOS gives for `KERN_PROCARGS2`: the number of arguments, the program's path, padding,
//! the arguments and the variables. Each string ends in a zero.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::unix::split_strings;

pub(super) struct StartStrings {
    /// As it was named when it was started.
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// Empty for one of the system's restricted programs, such as `/bin/sleep`.
    pub variables: Vec<u8>,
}

impl StartStrings {
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let (count, rest) = bytes.split_first_chunk()?;
        let count = u32::from_ne_bytes(*count) as usize;
        let (program, rest) = rest.split_at(rest.iter().position(|byte| *byte == 0)?);
        let strings = &rest[rest.iter().take_while(|byte| **byte == 0).count()..];
        let variables = strings.splitn(count + 1, |byte| *byte == 0).nth(count);
        Some(Self {
            program: OsStr::from_bytes(program).into(),
            arguments: split_strings(strings).take(count).collect(),
            variables: variables.unwrap_or_default().to_vec(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(count: u32, strings: &str) -> StartStrings {
        StartStrings::parse(&[&count.to_ne_bytes(), strings.as_bytes()].concat()).unwrap()
    }

    #[test]
    fn the_program_its_arguments_and_its_variables_are_told_apart() {
        let read = parse(3, "/bin/agent\0\0\0agent\0\0A=argument\0B=variable\0");
        assert_eq!(read.program, PathBuf::from("/bin/agent"));
        assert_eq!(read.arguments, ["agent", "", "A=argument"]);
        assert_eq!(read.variables, b"B=variable\0");
        assert_eq!(parse(2, "/bin/sleep\0\0sleep\0long\0").variables, b"");
        assert!(StartStrings::parse(b"\x01").is_none());
    }
}
