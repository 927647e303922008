//! Where a request goes, and which key goes with it.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::percent_decode_str;
use prompt_provider::Endpoint;
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use crate::http::Http;
use crate::{Error, ErrorKind};

pub(crate) struct Target {
    pub url: Url,
    pub headers: HeaderMap,
    pub endpoint: Endpoint,
    secrets: Vec<String>,
}

fn refused(message: &str) -> Error {
    Error::new(ErrorKind::BadRequest, message)
}

pub(crate) fn base_url(http: &Http) -> Result<Url, Error> {
    let home = prompt_provider::wire(http.api).endpoint("", false).home;
    let base = http.url.as_deref().or(home.map(|home| home.url));
    let base = base.ok_or_else(|| {
        refused("this API has no URL of its own; give one, such as `http://127.0.0.1:8080/v1`")
    })?;
    let url = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| refused("the URL must start with `http://` or `https://`"))
}

impl Target {
    pub fn new(http: &Http, model: &str, is_streamed: bool) -> Result<Self, Error> {
        Self::in_environment(http, model, is_streamed, |name| std::env::var(name).ok())
    }

    fn in_environment(
        http: &Http,
        model: &str,
        is_streamed: bool,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Error> {
        let endpoint = prompt_provider::wire(http.api).endpoint(model, is_streamed);
        let url = &mut base_url(http)?;
        complete(url, &endpoint);

        let home =
            endpoint.home.filter(|home| Url::parse(home.url).is_ok_and(|home| home.origin() == url.origin()));
        let set = |name: &str| variable(name).filter(|key| !key.trim().is_empty());
        let usual = || home?.key_variables.iter().find_map(|name| set(name));
        let key =
            http.key.clone().or_else(usual).or_else(|| set("PROMPTC_API_KEY").filter(|_| !http.is_fallback));
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let with_key = key.iter().map(|key| match endpoint.key_header {
            Some(name) => (name.to_owned(), key.clone()),
            None => (AUTHORIZATION.to_string(), format!("Bearer {key}")),
        });
        let fixed =
            [(CONTENT_TYPE.as_str(), "application/json")].into_iter().chain(endpoint.headers.iter().copied());
        let mut headers = HeaderMap::new();
        for (name, value) in fixed
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .chain(with_key)
            .chain(http.headers.clone())
        {
            let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
                return Err(refused("the key or a header has a character that HTTP does not allow"));
            };
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        // A server may quote a token without the scheme before it, as in `Bearer`.
        let given =
            http.headers.iter().flat_map(|(_, value)| [value, value.rsplit(' ').next().unwrap_or_default()]);
        let mut secrets: Vec<String> =
            key.into_iter().chain(given.map(str::to_owned)).chain(secrets_in(url)).collect();
        // One secret may be a part of another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(Self { url: url.clone(), headers, endpoint, secrets })
    }

    pub fn secrets(&self) -> &[String] {
        &self.secrets
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
    }
}

/// Adds the endpoint's path and query to `url`, unless it is the whole endpoint already.
fn complete(url: &mut Url, endpoint: &Endpoint) {
    let path = url.path().trim_end_matches('/').to_owned();
    // Gemini's path ends with a method, which says whether to stream.
    let method = endpoint.path.last().and_then(|last| last.rsplit_once(':')).map(|(_, method)| method);
    match method.zip(path.rsplit_once(':').filter(|(_, given)| given.ends_with("enerateContent"))) {
        Some((method, (model, _))) => url.set_path(&format!("{model}:{method}")),
        None if path.ends_with(&format!("/{}", endpoint.path.join("/"))) => {}
        None => {
            url.path_segments_mut().iter_mut().for_each(|path| _ = path.pop_if_empty().extend(&endpoint.path))
        }
    }
    if let Some((name, value)) =
        endpoint.query.filter(|(name, _)| url.query_pairs().all(|(given, _)| given != *name))
    {
        url.query_pairs_mut().append_pair(name, value);
    }
}

/// The user, the password and the query's values, in each spelling that a server is sent or may decode.
fn secrets_in(url: &Url) -> Vec<String> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (user, password) = (url.username(), url.password().unwrap_or_default());
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let written =
        pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)).chain([user, password]);
    let mut secrets: Vec<String> = written.flat_map(|text| [text.to_owned(), decoded(text)]).collect();
    secrets.extend(url.query_pairs().map(|(_, value)| value.into_owned()));
    if !(user.is_empty() && password.is_empty()) {
        secrets.push(BASE64_STANDARD.encode(format!("{}:{}", decoded(user), decoded(password))));
    }
    secrets
}

#[cfg(test)]
mod tests {
    use prompt_core::Api;

    use super::*;
    use crate::Caller;

    #[test]
    fn a_providers_key_goes_only_to_its_own_url() {
        let key = |url: Option<&str>| {
            let caller = Http { url: url.map(str::to_owned), ..Http::new(Api::Anthropic) };
            let usual = |name: &str| (name == "ANTHROPIC_API_KEY").then(|| "usual".to_owned());
            Target::in_environment(&caller, "m", false, usual).unwrap().headers.contains_key("x-api-key")
        };
        assert!(key(None) && key(Some("https://api.anthropic.com/v1/")));
        assert!(
            !key(Some("http://api.anthropic.com/v1"))
                && !key(Some("https://api.anthropic.com.example.com/v1"))
        );
    }

    #[test]
    fn a_providers_own_variable_comes_first_and_a_fallback_never_gets_the_shared_key() {
        let key = |http: &Http| {
            let target = Target::in_environment(http, "m", false, |name| Some(name.to_owned())).unwrap();
            target.headers.get("x-api-key").map(|key| key.to_str().unwrap().to_owned())
        };
        let elsewhere = Caller::new(Api::Anthropic).url("http://127.0.0.1:1/v1");
        assert_eq!(key(&Http::new(Api::Anthropic)).as_deref(), Some("ANTHROPIC_API_KEY"));
        assert_eq!(key(&elsewhere.http).as_deref(), Some("PROMPTC_API_KEY"));
        assert_eq!(key(&elsewhere.clone().or(elsewhere).fallbacks[0].http), None);
    }

    #[test]
    fn a_whole_endpoint_is_not_completed_again() {
        for (api, given, posted) in [
            (Api::OpenAi, "/d/chat/completions?v=1", "/d/chat/completions?v=1"),
            (Api::Gemini, "/models/g:generateContent", "/models/g:streamGenerateContent?alt=sse"),
            (
                Api::Gemini,
                "/models/g:streamGenerateContent?alt=sse",
                "/models/g:streamGenerateContent?alt=sse",
            ),
        ] {
            let http = Http { url: Some(format!("http://127.0.0.1:1{given}")), ..Http::new(api) };
            let target = Target::in_environment(&http, "m", true, |_| None).unwrap();
            assert_eq!(target.url.as_str(), format!("http://127.0.0.1:1{posted}"));
        }
    }

    #[test]
    fn no_secret_of_the_url_or_a_header_is_left_in_an_error() {
        let url = "http://user1:pass%2Fword@127.0.0.1:1/v1?key=made%2Bup+key&bare-token";
        let caller = Caller::new(Api::OpenAi).url(url).header("x-auth", "Token made-up-token");
        let target = Target::in_environment(&caller.http, "m", false, |_| None).unwrap();
        for quoted in [
            "user1",
            "pass%2Fword",
            "pass/word",
            "dXNlcjE6cGFzcy93b3Jk",
            "made%2Bup+key",
            "made+up key",
            "bare-token",
            "made-up-token",
        ] {
            let error = Error::new(ErrorKind::BadRequest, format!("No <{quoted}>"));
            assert_eq!(crate::redact::redacted(error, target.secrets(), &[]).message(), "No <…>");
        }
    }

    #[test]
    fn a_models_name_stays_one_segment_of_the_path() {
        let caller = Caller::new(Api::Gemini).url("http://127.0.0.1:1/v1?version=2");
        let target = Target::in_environment(&caller.http, "../a?b", true, |_| None).unwrap();
        assert_eq!(
            target.url.as_str(),
            "http://127.0.0.1:1/v1/models/..%2Fa%3Fb:streamGenerateContent?version=2&alt=sse"
        );
    }
}
