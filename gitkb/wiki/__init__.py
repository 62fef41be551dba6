"""The cited wiki: snapshots of outside sources, and pages whose every claim quotes one."""
