// SPDX-License-Identifier: LGPL-2.1-or-later

//! An echo server on the official Rust SDK: on stdio, or with --http PORT on stateless HTTP.

use std::{error::Error, sync::Arc, time::Duration};

use axum::serve::ListenerExt;
use rmcp::{
    RoleServer, ServerHandler, ServiceExt,
    handler::server::{router::tool::ToolRouter, wrapper::Parameters},
    schemars,
    service::RequestContext,
    tool, tool_handler, tool_router,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct EchoArguments {
    text: String,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct SleepArguments {
    ms: u64,
}

// The router is built once; by default it would be built for each call.
#[derive(Clone)]
struct Echo {
    router: Arc<ToolRouter<Self>>,
}

#[tool_router]
impl Echo {
    #[tool(description = "Returns the text")]
    fn echo(&self, Parameters(arguments): Parameters<EchoArguments>) -> String {
        arguments.text
    }

    #[tool(description = "Waits")]
    async fn sleep(
        &self,
        Parameters(arguments): Parameters<SleepArguments>,
        context: RequestContext<RoleServer>,
    ) -> String {
        let wait = tokio::time::sleep(Duration::from_millis(arguments.ms));
        context.ct.run_until_cancelled(wait).await;
        "done".into()
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Echo {}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let echo = Echo {
        router: Arc::new(Echo::tool_router()),
    };

    let Some(port) = std::env::args().nth(2) else {
        let service = echo.serve(rmcp::transport::stdio()).await?;
        service.waiting().await?;
        return Ok(());
    };

    let service = StreamableHttpService::new(
        move || Ok(echo.clone()),
        Arc::new(LocalSessionManager::default()),
        StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true),
    );
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}"))
        .await?
        .tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?;
    Ok(())
}
