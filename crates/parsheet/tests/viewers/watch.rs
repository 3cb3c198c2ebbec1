use crate::browser::chromium;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const GAME: &str =
    "{format: 1, name: Watched, bet: 1, grid: {reels: 1, rows: 1}, symbols: [A, BLANK], reels: {r: r.csv},
wins: {l: {type: lines, lines: [[1]], pays: {A: {1: 1.9}}}}, stages: {base: {reels: r}}}";

struct Watch {
    child: Child,
    host: String,
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill().and(self.child.wait());
    }
}

impl Watch {
    fn start(folder: &Path) -> Watch {
        fs::write(folder.join("game.yaml"), GAME).and(fs::write(folder.join("r.csv"), "A\nBLANK\n")).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_parsheet"));
        command.current_dir(folder).args(["watch", "game.yaml", "--port", "0", "--rounds", "1e4"]);
        let (mut child, mut line) = (command.stderr(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
        Watch { child, host: line.split('/').nth(2).unwrap().into() }
    }

    fn get(&self, path: &str, host: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.0\r\nHost: {host}\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn page_with(&self, text: &str) -> String {
        let started = Instant::now();
        loop {
            let page = self.get("/", &self.host);
            if page.contains(text) {
                return page;
            }
            assert!(started.elapsed() < Duration::from_secs(120), "{text} is not in\n{page}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

#[test]
fn watch_follows_each_save_and_serves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let watch = Watch::start(folder.path());
    watch.page_with("95.0000%");
    fs::write(folder.path().join("r.csv"), "A\nBLANK\nBLANK\nBLANK\n").unwrap();
    assert!(watch.page_with("47.5000%").contains("−47.50 pt"));
    fs::write(folder.path().join("game.yaml"), GAME.replace("1.9", "<i>")).unwrap();
    let page = watch.page_with("`&lt;i&gt;`");
    assert!(page.find("`&lt;i&gt;`") < page.find("47.5000%"));
    assert!(watch.host.starts_with("127.0.0.1:") && watch.get("/", "other.example").contains(" 403 "));
    assert!(["/game.yaml", "/../r.csv"].iter().all(|path| watch.get(path, "localhost").contains(" 404 ")));
}

#[test]
#[ignore = "needs Chromium"]
fn an_open_page_takes_up_a_save_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let watch = Watch::start(folder.path());
    watch.page_with("simulated rounds");
    let (address, strips) = (format!("http://{}/", watch.host), folder.path().join("r.csv"));
    // The page keeps the version that it was loaded with on its body, which shows that the save came after that.
    let is_followed = |(wait, stops): (u64, usize)| {
        let dom = std::thread::scope(|scope| {
            let budget = format!("--virtual-time-budget={}", 150_000 * wait);
            let address = &address;
            let browser = scope.spawn(move || chromium(&[&budget, "--dump-dom", address]));
            std::thread::sleep(Duration::from_secs(wait));
            fs::write(&strips, format!("A\n{}", "BLANK\n".repeat(stops - 1))).unwrap();
            browser.join().unwrap()
        });
        let loaded = dom.split("data-version=\"").nth(1).unwrap().split('"').next().unwrap();
        dom.contains(&format!("{:.4}%", 190.0 / stops as f64)) && !watch.get("/version", "localhost").ends_with(loaded)
    };
    assert!([(2, 4), (6, 5), (15, 8)].into_iter().any(is_followed));
}
