export default { stdio: true, paths: { tools: "src/tools", prompts: false, resources: false } };
