//! Tests of the built command, as a user runs it.

mod data;
mod exports;
mod forms;
mod llama_server;
mod mock_server;
mod numbers;
mod openai;
mod local;
mod probe;
mod report;
mod score;
mod stats;
mod support;
