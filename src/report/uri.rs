//! Paths as URIs.

/// `path` is absolute and has forward slashes.
pub fn file_uri(path: &str) -> String {
    let path = path
        .strip_prefix("//?/UNC")
        .map(|share| format!("/{share}"))
        .unwrap_or(path.replacen("//?/", "", 1));
    match path.split_once(':') {
        _ if path.starts_with("//") => format!("file:{}", percent_encoded(&path)),
        Some((drive, rest)) if !path.starts_with('/') => {
            format!("file:///{drive}:{}", percent_encoded(rest))
        }
        _ => format!("file://{}", percent_encoded(&path)),
    }
}

pub fn percent_encoded(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}

#[cfg(test)]
mod tests {
    use super::file_uri;

    #[test]
    fn windows_paths_become_file_uris() {
        assert_eq!(file_uri("C:/my code/a.py"), "file:///C:/my%20code/a.py");
        assert_eq!(file_uri("//?/C:/a.py"), "file:///C:/a.py");
        assert_eq!(
            file_uri("//?/UNC/server/share/a.py"),
            "file://server/share/a.py"
        );
    }
}
