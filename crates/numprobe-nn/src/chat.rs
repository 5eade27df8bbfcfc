//! Chat templates, rendered as transformers renders them.

use std::collections::BTreeMap;

use minijinja::{Environment, ErrorKind, Value, context};
use numprobe_core::{Error, Result};

use crate::folder::{CHAT_TEMPLATE, Folder, TOKENIZER_CONFIG};

const NAME: &str = "chat template";

pub(crate) struct ChatTemplate(Environment<'static>);

impl ChatTemplate {
    /// `None` for a base model.
    pub(crate) fn load(folder: Folder) -> Result<Option<Self>> {
        let settings: BTreeMap<String, serde_json::Value> =
            folder.optional_json(TOKENIZER_CONFIG)?;
        let (file, source) = match settings.get("chat_template") {
            _ if folder.has(CHAT_TEMPLATE) => (CHAT_TEMPLATE, Some(folder.text(CHAT_TEMPLATE)?)),
            None | Some(serde_json::Value::Null) => return Ok(None),
            Some(templates) => (TOKENIZER_CONFIG, default_template(templates).map(str::to_owned)),
        };
        let source =
            source.ok_or_else(|| folder.error(file, "no chat template is named default"))?;
        Self::new(&source, &settings).map(Some).map_err(|cause| folder.error(file, cause))
    }

    fn new(source: &str, settings: &BTreeMap<String, serde_json::Value>) -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| {
            Err::<Value, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        // `strftime_now` stays undefined: a prompt must not change from one day to the next.
        for (name, token) in settings.iter().filter(|(name, _)| name.ends_with("_token")) {
            if let Some(text) = token.as_str().or_else(|| token["content"].as_str()) {
                environment.add_global(name.clone(), text);
            }
        }
        environment.add_template_owned(NAME, source.to_owned()).map_err(Error::new)?;
        let template = Self(environment);
        template.render("")?;
        Ok(template)
    }

    /// `prompt` as the user's turn, and the opening of the reply.
    pub(crate) fn render(&self, prompt: &str) -> Result<String> {
        let messages = [context! { role => "user", content => prompt }];
        let variables =
            context! { messages, add_generation_prompt => true, tools => (), documents => () };
        self.0
            .get_template(NAME)
            .and_then(|template| template.render(variables))
            .map_err(Error::new)
    }
}

fn default_template(templates: &serde_json::Value) -> Option<&str> {
    let named = || templates.as_array()?.iter().find(|template| template["name"] == "default");
    templates.as_str().or_else(|| named()?["template"].as_str())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(settings: &serde_json::Value, file: Option<&str>) -> Result<Option<String>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(TOKENIZER_CONFIG), settings.to_string()).unwrap();
        if let Some(file) = file {
            std::fs::write(folder.path().join(CHAT_TEMPLATE), file).unwrap();
        }
        ChatTemplate::load(Folder(folder.path()))?
            .map(|chat| chat.render(" <{{ 1 }}> "))
            .transpose()
    }

    #[test]
    fn the_file_wins_over_the_settings_and_a_list_gives_its_default() -> Result<()> {
        let source = "  {% if true %}\n{{ bos_token + messages[0].content.strip() }}{% endif %}";
        let settings = json!({
            "bos_token": {"content": "<s>"},
            "chat_template": [{"name": "rag", "template": ""}, {"name": "default", "template": source}],
        });
        assert_eq!(render(&settings, None)?.unwrap(), "<s><{{ 1 }}>");
        assert_eq!(render(&settings, Some("{{ messages[0].role }}"))?.unwrap(), "user");
        assert_eq!(render(&json!({}), None)?, None);
        Ok(())
    }

    #[test]
    fn a_template_that_objects_is_quoted() {
        let error = render(&json!({}), Some("{{ raise_exception('Needs a system turn') }}"));
        let error = error.unwrap_err().to_string();
        assert!(error.contains(CHAT_TEMPLATE) && error.contains("Needs a system turn"), "{error}");
    }
}
