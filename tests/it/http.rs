//! Makes one HTTP request to a server on loopback.

use serde_json::Value;

/// Returns the status and the body, which is null if it is not JSON.
pub fn call(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> (u16, Value) {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
        let request = client
            .request(method.parse().unwrap(), url)
            .header("content-type", "application/json")
            .body(body.to_owned());
        let response = headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .send()
            .await
            .unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    })
}
