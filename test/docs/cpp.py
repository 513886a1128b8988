import onnx

classifier = """
<ir_version: 8, opset_import: ["" : 17]>
classifier (float[N, 4] X) => (float[N, 4] scores) { scores = Softmax(X) }
"""
onnx.save(onnx.parser.parse_model(classifier), "classifier.onnx")
