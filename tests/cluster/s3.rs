//! SeaweedFS, as an S3 server with the bucket `bank`. Tests look into it through its own file server.

use std::process::Command;

use reqwest::Method;

use crate::harness::{Client, text, try_send};
use crate::nodes::{Process, free_ports};
use crate::steps::eventually;

const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "tester"), ("AWS_SECRET_ACCESS_KEY", "a secret")];

pub struct S3 {
    endpoint: String,
    files: String,
    pub process: Process,
}

impl S3 {
    pub fn start() -> Self {
        let (ports, mut command) = (free_ports::<8>(), Command::new("weed"));
        command.args([
            "server",
            "-s3",
            "-dir=.",
            "-ip=127.0.0.1",
            "-master.telemetry=false",
            "-s3.port.iceberg=0",
        ]);
        command.args([
            "-master.peers=none",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=100",
            "-volume.minFreeSpace=100MiB",
        ]);
        command.args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]).envs(KEYS);
        for (part, ports) in ["s3", "filer", "master", "volume"].iter().zip(ports.chunks(2)) {
            command.args([format!("-{part}.port={}", ports[0]), format!("-{part}.port.grpc={}", ports[1])]);
        }
        let [endpoint, files] = [ports[0], ports[2]].map(|port| format!("http://127.0.0.1:{port}"));
        let s3 = Self { endpoint, files, process: Process::start(&mut command) };
        eventually("SeaweedFS takes files", || {
            s3.try_put("ready", &"ready".repeat(1000))
                && try_send(Client::new(&s3.endpoint).request(Method::GET, "/")).is_ok()
        });
        s3
    }

    pub fn variables(&self) -> Vec<(&str, &str)> {
        [("AWS_ENDPOINT_URL", self.endpoint.as_str()), ("AWS_REGION", "us-east-1")]
            .into_iter()
            .chain(KEYS)
            .collect()
    }

    /// A new connection each time, since SeaweedFS lists nothing on one that has stored a file.
    fn files(&self) -> Client {
        Client::new(&self.files)
    }

    pub fn put(&self, key: &str, text: &str) {
        assert!(self.try_put(key, text));
    }

    fn try_put(&self, key: &str, text: &str) -> bool {
        let request =
            self.files().request(Method::PUT, &format!("/buckets/bank/{key}")).body(text.to_owned());
        try_send(request).is_ok_and(|answer| answer.status == 201)
    }

    pub fn get(&self, key: &str) -> Vec<u8> {
        self.files().download(&format!("/buckets/bank/{key}"))
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let request = self.files().request(Method::GET, &format!("/buckets/bank/{folder}/?limit=10000"));
        let answer = try_send(request.header("Accept", "application/json")).unwrap();
        if answer.status == 404 {
            return Vec::new();
        }
        assert_eq!(answer.status, 200, "{}", answer.text());
        let listed = answer.json();
        let entries = listed["Entries"].as_array().into_iter().flatten();
        entries.map(|entry| text(&entry["FullPath"]).rsplit('/').next().unwrap().to_owned()).collect()
    }
}
